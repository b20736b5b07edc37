// SPDX-License-Identifier: GPL-2.0
/*
 * loader local|deepbind|twice FOLDER SCENE [ARGUMENT...]: a program that is not linked with
 * libibverbs. "twice" unloads all in between, and keeps it from coming back to the same place.
 */
#include <dlfcn.h>
#include <limits.h>
#include <sys/mman.h>

#include "rig.h"

static void *load_and_play(const char *folder, int flags, char **args)
{
	char path[PATH_MAX];
	void *library;

	snprintf(path, sizeof(path), "%s/libscenes.so", folder);
	library = must(dlopen(path, RTLD_NOW | RTLD_LOCAL | flags));
	must(!((typeof(play) *)must(dlsym(library, "play")))(args));
	return library;
}

static void unload(void *library, const char *folder)
{
	char path[PATH_MAX];
	void *provider;
	Dl_info verbs;

	must(dladdr(dlsym(library, "ibv_alloc_pd"), &verbs));
	snprintf(path, sizeof(path), "%s/libstandin0.so", folder);
	provider = must(dlopen(path, RTLD_NOW | RTLD_NOLOAD));
	must(!dlclose(library) && !dlclose(provider) && !dlclose(provider));
	/* This fails if libibverbs is still there, which does no harm. */
	(void)mmap(verbs.dli_fbase, 1 << 16, PROT_NONE,
		   MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0);
}

int main(int argc, char **argv)
{
	void *library;

	must(argc > 3 && !dlopen("libibverbs.so.1", RTLD_NOW | RTLD_NOLOAD));
	library = load_and_play(argv[2], strcmp(argv[1], "deepbind") ? 0 : RTLD_DEEPBIND, argv + 3);
	if (!strcmp(argv[1], "twice")) {
		unload(library, argv[2]);
		load_and_play(argv[2], 0, argv + 3);
	}
	return 0;
}
