// SPDX-License-Identifier: GPL-2.0
#include <dirent.h>
#include <elf.h>
#include <stdlib.h>
#include <string.h>

#include "kernel/build_id.h"
#include "util/hex.h"

#define MAX_NOTE 4096

static json_t *find_in_notes(FILE *notes)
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
			json_t *id = json_string(hex);

			free(hex);
			return id;
		}
	}
	return NULL;
}

json_t *cqs_build_id(const char *module)
{
	char *path = cqs_format("/sys/module/%s/notes/.note.gnu.build-id", module);
	FILE *notes = fopen(strcmp(module, "vmlinux") ? path : "/sys/kernel/notes", "re");
	json_t *id = notes ? find_in_notes(notes) : NULL;

	if (notes)
		fclose(notes);
	free(path);
	return id;
}

json_t *cqs_build_ids(void)
{
	json_t *ids = json_pack("{so*}", "vmlinux", cqs_build_id("vmlinux"));
	struct dirent **modules;
	int nr = scandir("/sys/module", &modules, NULL, alphasort);

	for (int i = 0; i < nr; i++) {
		json_t *id = cqs_build_id(modules[i]->d_name);

		if (id)
			json_object_set_new(ids, modules[i]->d_name, id);
		free(modules[i]);
	}
	if (nr >= 0)
		free(modules);
	return ids;
}
