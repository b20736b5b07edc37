// SPDX-License-Identifier: GPL-2.0
/*
 * libunwind exports backtrace() and _Unwind_*(), which would replace the program's own if it were
 * linked. So it is loaded locally.
 */
#include <dlfcn.h>
#include <platform.h>
#include <pthread.h>

#include "preload/peek.h"
#include "stacks/unwinder.h"

#define LIBRARY "libunwind.so.8"
#define SMALLEST_PAGE 4096UL

/* Its names are macros for those of this architecture. */
#define symbol_of(name) __STRING(name)
#define find(library, member) (unwinder.member = dlsym(library, symbol_of(unw_##member)))

static struct cqs_unwinder unwinder;
static typeof(((unw_accessors_t *)NULL)->access_mem) usual_access;
static __thread bool is_ours __attribute__((tls_model("initial-exec")));
static unsigned long readable_page;

static bool is_readable(unsigned long address)
{
	unsigned long page = address & -SMALLEST_PAGE;

	if (!page)
		return false;
	if (page != readable_page && !cqs_peek(&(u8){ 0 }, address, 1))
		return false;
	readable_page = page;
	return true;
}

/*
 * libunwind tests an address by writing it to a pipe. A program may have closed that, as a daemon
 * does, and have its own file under the same number.
 */
static int access_memory(unw_addr_space_t space, unw_word_t address, unw_word_t *value, int write,
			 void *argument)
{
	if (!is_ours)
		return usual_access(space, address, value, write, argument);
	/* On arm64 it also reads instructions, which are not aligned as words are. */
	if (write || !is_readable(address) || !is_readable(address + sizeof(*value) - 1))
		return -UNW_EINVAL;
	memcpy(value, cqs_pointer(address), sizeof(*value));
	return 0;
}

void cqs_unwinder_begin(void)
{
	is_ours = true;
	readable_page = 0;
}

void cqs_unwinder_end(void)
{
	is_ours = false;
}

static bool find_functions(void *library)
{
#ifdef __x86_64__
	unwinder.getcontext = dlsym(library, symbol_of(unw_tdep_getcontext));
	if (!unwinder.getcontext)
		return false;
#endif
	return find(library, init_local) && find(library, step) && find(library, get_reg) &&
	       find(library, get_save_loc) && find(library, is_signal_frame) &&
	       find(library, get_proc_info) && find(library, get_proc_info_by_ip) &&
	       find(library, flush_cache) && find(library, get_accessors);
}

static void load(void)
{
	void *library = dlopen(LIBRARY, RTLD_NOW | RTLD_LOCAL);
	unw_addr_space_t *space = library ? dlsym(library, symbol_of(unw_local_addr_space)) : NULL;
	unw_accessors_t *accessors;

	if (!space || !find_functions(library)) {
		dlerror(); /* or the program's next call would return our message */
		return;
	}
	accessors = unwinder.get_accessors(*space);
	usual_access = accessors->access_mem;
	smp_store_release(&accessors->access_mem, access_memory); /* the program may be unwinding */
	unwinder.space = *space;
}

const struct cqs_unwinder *cqs_unwinder(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, load);
	return unwinder.space ? &unwinder : NULL;
}
