// SPDX-License-Identifier: GPL-2.0
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "run/preload.h"
#include "segment/environment.h"
#include "util/pool.h"

/* The dynamic loader splits LD_PRELOAD at the first two, and expands what follows the third. */
#define SPECIAL " :$"

/* ASan refuses to start unless it is the first library. */
#define ASAN_OPTION "verify_asan_link_order=0"

static const char *find_library(struct cqs_pool *pool)
{
	static const char *const places[] = { "", "/../lib/cqscope" };
	char *self = realpath("/proc/self/exe", NULL);
	const char *folder = cqs_pool_text(pool, self ? dirname(self) : "."), *kept = NULL;

	for (size_t i = 0; self && !kept && i < ARRAY_SIZE(places); i++) {
		char *path = realpath(cqs_pool_format(pool, "%s%s/" CQS_PRELOAD_LIBRARY, folder,
						      places[i]),
				      NULL);

		if (path && !access(path, R_OK))
			kept = cqs_pool_text(pool, path);
		free(path);
	}
	free(self);
	if (!kept)
		cqs_warn(
			"nothing is recorded, since %s is neither in %s nor in ../lib/cqscope from there\n"
			"build it with 'make command', or install cqscope again",
			CQS_PRELOAD_LIBRARY, folder);
	return kept;
}

static const char *loadable_name(struct cqs_pool *pool, const char *library, const char *folder)
{
	const char *link = cqs_pool_format(pool, "%s/" CQS_PRELOAD_LIBRARY, folder);

	if (!strpbrk(library, SPECIAL))
		return library;
	if (!strpbrk(link, SPECIAL) && !symlink(library, link))
		return link;
	cqs_warn("nothing is recorded, since LD_PRELOAD cannot take the path %s\n"
		 "install cqscope where no folder has a space, a colon or a '$' in its name",
		 library);
	return NULL;
}

/* Those that were there keep their order, and come first. An outer 'run' has its library replaced. */
static void add_library(struct cqs_pool *pool, const char *library)
{
	const char *before = getenv("LD_PRELOAD") ?: "", *list = "";
	char *rest = cqs_pool_copy(pool, before, strlen(before) + 1), *name;

	while ((name = strsep(&rest, " :"))) {
		const char *slash = strrchr(name, '/');

		if (*name && strcmp(slash ? slash + 1 : name, CQS_PRELOAD_LIBRARY) != 0)
			list = cqs_pool_format(pool, "%s%s:", list, name);
	}
	setenv("LD_PRELOAD", cqs_pool_format(pool, "%s%s", list, library), 1);
}

static void set_variables(struct cqs_pool *pool, const struct cqs_preload *preload)
{
	const char *asan = getenv("ASAN_OPTIONS") ?: "";

	setenv(CQS_ENV_FOLDER, preload->folder, 1);
	unsetenv(CQS_ENV_MEMORY);
	unsetenv(CQS_ENV_NO_COMMANDS);
	if (preload->memory)
		setenv(CQS_ENV_MEMORY, cqs_pool_format(pool, "%llu", preload->memory), 1);
	if (!preload->reads_commands)
		setenv(CQS_ENV_NO_COMMANDS, "1", 1);
	if (!strstr(asan, ASAN_OPTION))
		setenv("ASAN_OPTIONS",
		       cqs_pool_format(pool, "%s%s" ASAN_OPTION, asan, *asan ? ":" : ""), 1);
}

bool cqs_preload_set_up(const struct cqs_preload *preload)
{
	struct cqs_pool *pool = cqs_pool_new();
	const char *library = find_library(pool);

	if (library)
		library = loadable_name(pool, library, preload->folder);
	if (library) {
		add_library(pool, library);
		set_variables(pool, preload);
	}
	cqs_pool_free(pool);
	return library;
}
