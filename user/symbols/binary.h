/* SPDX-License-Identifier: GPL-2.0 */
/* A module's file, vmlinux, a program or a library. */
#ifndef CQS_BINARY_H
#define CQS_BINARY_H

#include <elfutils/libdwfl.h>

#include "symbols/scopes.h"

struct cqs_binary_symbol {
	const char *name;
	Dwarf_Addr start; /* as DWARF has it */
	u64 size; /* of its code; 0 in some assembly */
	u64 room; /* up to the next function of its section; all ones for the last */
	GElf_Word section;
	bool global;
	bool function;
};

struct cqs_binary {
	Dwfl *session;
	Dwfl_Module *module;
	char *build_id; /* in hex; "" if it has none */

	/* Set by cqs_binary_load(). */
	struct cqs_scopes *scopes;
	struct cqs_binary_symbol *symbols; /* by name; of a program, by start */
	size_t nr_symbols;
};

/* Takes over @fd. NULL if it is no ELF file. */
struct cqs_binary *cqs_binary_open(const char *path, int fd);

/* For one that was not loaded. The others last as long as the process. */
void cqs_binary_close(struct cqs_binary *binary);

/* False if it has no debug information. */
bool cqs_binary_load(struct cqs_binary *binary);

/* The first of the @nr symbols that have this name. */
const struct cqs_binary_symbol *cqs_binary_symbols(const struct cqs_binary *binary,
						   const char *name, size_t *nr);

/* For a program, in place of those two. It sets only @scopes, and needs any supplement. */
void cqs_binary_load_lines(struct cqs_binary *binary);
const struct cqs_binary_symbol *cqs_binary_function_at(struct cqs_binary *binary, u64 address);

bool cqs_binary_has_dwarf(struct cqs_binary *binary);

/* The name of its separate debug file, or NULL. */
const char *cqs_binary_debuglink(struct cqs_binary *binary, u32 *crc);

/* The file to which dwz has moved part of its DWARF, or NULL. The caller frees *@build_id. */
const char *cqs_binary_supplement(struct cqs_binary *binary, char **build_id);
bool cqs_binary_add_supplement(struct cqs_binary *binary, struct cqs_binary *supplement);

#endif
