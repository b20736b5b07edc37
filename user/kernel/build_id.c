// SPDX-License-Identifier: GPL-2.0
#include <dirent.h>
#include <elf.h>
#include <stdlib.h>
#include <string.h>

#include "kernel/build_id.h"
#include "util/hex.h"

#define MAX_NOTE 4096

static const char *find_in_notes(struct cqs_pool *pool, FILE *notes)
{
	u8 body[MAX_NOTE];
	Elf32_Nhdr note; /* the same in 64 bits */

	while (fread(&note, sizeof(note), 1, notes)) {
		size_t name_len = roundup((size_t)note.n_namesz, 4);
		size_t len = name_len + roundup((size_t)note.n_descsz, 4);

		if (len > sizeof(body) || fread(body, 1, len, notes) != len)
			break;
		if (note.n_type == NT_GNU_BUILD_ID && note.n_namesz == sizeof(ELF_NOTE_GNU) &&
		    !memcmp(body, ELF_NOTE_GNU, sizeof(ELF_NOTE_GNU))) {
			char *hex = cqs_hex(body + name_len, note.n_descsz);
			const char *id = cqs_pool_text(pool, hex);

			free(hex);
			return id;
		}
	}
	return NULL;
}

static const char *read_build_id(struct cqs_pool *pool, const char *module)
{
	char *path = cqs_format("/sys/module/%s/notes/.note.gnu.build-id", module);
	FILE *notes = fopen(strcmp(module, "vmlinux") ? path : "/sys/kernel/notes", "re");
	const char *id = notes ? find_in_notes(pool, notes) : NULL;

	if (notes)
		fclose(notes);
	free(path);
	return id;
}

const char *cqs_build_id(struct cqs_pool *pool, const char *module)
{
	static const char none[] = "";
	const char **known = (const char **)cqs_pool_slot(pool, none, module, strlen(module));

	if (!*known)
		*known = read_build_id(pool, module) ?: none;
	return *known == none ? NULL : *known;
}

static void add_build(struct cqs_pool *pool, struct cqs_builds *builds, const char *module)
{
	const char *id = cqs_build_id(pool, module);

	if (id)
		*cqs_list_add(pool, builds) = (struct cqs_build){ cqs_pool_text(pool, module), id };
}

struct cqs_builds cqs_build_ids(struct cqs_pool *pool)
{
	struct cqs_builds builds = {};
	struct dirent **modules;
	int nr = scandir("/sys/module", &modules, NULL, alphasort);

	add_build(pool, &builds, "vmlinux");
	for (int i = 0; i < nr; i++) {
		add_build(pool, &builds, modules[i]->d_name);
		free(modules[i]);
	}
	if (nr >= 0)
		free(modules);
	return builds;
}
