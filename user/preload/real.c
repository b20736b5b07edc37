// SPDX-License-Identifier: GPL-2.0
#include <dlfcn.h>

#include "preload/control_lock.h"
#include "preload/real.h"
#include "stacks/stacks.h"

static int real_dlclose(void *handle)
{
	static typeof(dlclose) *real;

	if (!READ_ONCE(real))
		WRITE_ONCE(real, dlsym(RTLD_NEXT, "dlclose"));
	return READ_ONCE(real)(handle);
}

CQS_EXPORT int dlclose(void *handle)
{
	int result = real_dlclose(handle);

	cqs_stacks_code_unloaded();
	return result;
}

static bool is_ours(const void *function)
{
	Dl_info its, own;

	return dladdr(function, &its) && dladdr(is_ours, &own) && its.dli_fbase == own.dli_fbase;
}

/* Looks in a library that is loaded, and in those that it needs. */
static void *find_from(const char *library, const char *name)
{
	void *handle = dlopen(library, RTLD_LAZY | RTLD_NOLOAD), *function;

	if (!handle)
		return NULL;
	function = dlsym(handle, name);
	real_dlclose(handle);
	return function && !is_ours(function) ? function : NULL;
}

/* RTLD_NEXT misses what was loaded with RTLD_LOCAL, and a bundled copy may have another name. */
void *cqs_find_real(const char *library, const char *name, const void *caller)
{
	CQS_KEEPS_ERRNO;
	void *function = dlsym(RTLD_NEXT, name);
	Dl_info info;

	if (function)
		return function;
	if (dladdr(caller, &info))
		function = find_from(info.dli_fname, name);
	function = function ?: find_from(library, name);
	dlerror(); /* our failures are not the program's */
	return function;
}
