// SPDX-License-Identifier: GPL-2.0
/*
 * A lookup takes the loader's lock, which is held while a plugin's destructor waits for its threads
 * to close their connections. So all functions of a library are looked up at the first call of any,
 * and that library is kept loaded.
 */
#include <dlfcn.h>
#include <link.h>

#include "preload/control_lock.h"
#include "preload/real.h"
#include "stacks/stacks.h"

#define MAX_BINDINGS 32
#define ANY_CALLER ((const void *)1)

static const char libibverbs[] = "libibverbs.so.1", librdmacm[] = "librdmacm.so.1";

static const struct symbol {
	const char *library;
	const char *name;
} symbols[] = {
#define X(function) { libibverbs, #function },
	CQS_LIBIBVERBS_FUNCTIONS(X)
#undef X
#define X(function) { librdmacm, #function },
		CQS_LIBRDMACM_FUNCTIONS(X)
#undef X
};

/* One library as one file sees it. A process can hold several copies, such as those of Python's wheels. */
static struct binding {
	const char *library; /* set last */
	const void *file;
	void *functions[CQS_NR_REAL_FUNCTIONS];
} bindings[MAX_BINDINGS];

static atomic_t nr_bindings;

CQS_EXPORT int dlclose(void *handle)
{
	static typeof(dlclose) *real;
	int result;

	if (!READ_ONCE(real))
		WRITE_ONCE(real, dlsym(RTLD_NEXT, "dlclose"));
	result = READ_ONCE(real)(handle);
	cqs_stacks_code_unloaded();
	return result;
}

struct search {
	uintptr_t address;
	const void *file;
};

static int visit_file(struct dl_phdr_info *info, size_t size, void *context)
{
	struct search *search = context;

	for (unsigned int i = 0; i < info->dlpi_phnum; i++) {
		uintptr_t start = info->dlpi_addr + info->dlpi_phdr[i].p_vaddr;

		if (info->dlpi_phdr[i].p_type == PT_LOAD &&
		    search->address - start < info->dlpi_phdr[i].p_memsz)
			search->file = info->dlpi_phdr;
	}
	return !!search->file;
}

/* Stands for the file that holds @code. Unlike dladdr(), it does not wait for destructors. */
static const void *file_of(const void *code)
{
	struct search search = { (uintptr_t)code };

	dl_iterate_phdr(visit_file, &search);
	return search.file;
}

/* Before glibc 2.36, RTLD_NEXT gives a function's oldest version, which takes other structs. */
static void *look_up(void *scope, enum cqs_real_function which)
{
	void *function = which == CQS_REAL_ibv_open_device ?
				 dlvsym(scope, symbols[which].name, "IBVERBS_1.1") :
				 dlsym(scope, symbols[which].name);

	return function && file_of(function) != file_of(look_up) ? function : NULL;
}

/* Its handle is never closed. */
static void *open_file_of(const void *code)
{
	Dl_info info;

	return code && dladdr(code, &info) ? dlopen(info.dli_fname, RTLD_LAZY | RTLD_NOLOAD) : NULL;
}

/* Looks in a file that is loaded, and in those that it needs. */
static void *look_up_from(void *handle, enum cqs_real_function which)
{
	void *function = handle ? look_up(handle, which) : NULL;
	void *kept = open_file_of(function);

	if (handle)
		dlclose(handle);
	return kept;
}

/* RTLD_NEXT misses what was loaded with RTLD_LOCAL, and a bundled copy may have another name. */
static struct binding look_up_all(enum cqs_real_function which, const void *caller)
{
	struct binding binding = { symbols[which].library, ANY_CALLER };
	void *library = open_file_of(look_up(RTLD_NEXT, which));

	if (!library) {
		binding.file = file_of(caller);
		library = look_up_from(open_file_of(caller), which);
	}
	library = library ?: dlopen(binding.library, RTLD_LAZY | RTLD_NOLOAD);
	for (unsigned int i = 0; library && i < CQS_NR_REAL_FUNCTIONS; i++) {
		if (symbols[i].library == binding.library)
			binding.functions[i] = look_up(library, i);
	}
	dlerror(); /* our failures are not the program's */
	return binding;
}

static void remember(const struct binding *binding)
{
	int nr = atomic_read(&nr_bindings) < MAX_BINDINGS ? atomic_inc_return(&nr_bindings) : 0;

	if (!nr || nr > MAX_BINDINGS)
		return;
	bindings[nr - 1].file = binding->file;
	memcpy(bindings[nr - 1].functions, binding->functions, sizeof(binding->functions));
	smp_store_release(&bindings[nr - 1].library, binding->library); /* pairs with recall() */
}

static const struct binding *recall(const char *library, const void *caller)
{
	for (const struct binding *each = bindings; each < bindings + MAX_BINDINGS; each++) {
		/* Pairs with remember(). */
		if (smp_load_acquire(&each->library) == library &&
		    (each->file == ANY_CALLER || each->file == file_of(caller)))
			return each;
	}
	return NULL;
}

void *cqs_find_real(enum cqs_real_function which, const void *caller)
{
	const struct binding *known = recall(symbols[which].library, caller);
	struct binding binding;

	if (known)
		return known->functions[which];

	CQS_KEEPS_ERRNO;
	binding = look_up_all(which, caller);
	if (binding.functions[which])
		remember(&binding);
	return binding.functions[which];
}
