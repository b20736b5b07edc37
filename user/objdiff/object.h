/* SPDX-License-Identifier: GPL-2.0 */
/* An object file or module, as instructions, data and the references between them. */
#ifndef CQS_OBJECT_H
#define CQS_OBJECT_H

#include <gelf.h>

#include "util/vector.h"

/* How many pointers are followed from one constant to the next. */
#define CQS_CONSTANT_DEPTH 4

struct cqs_btf;
struct cqs_section;

struct cqs_symbol {
	u64 start;
	u64 size;
	const char *name;
	char *stem; /* the name, less the numbers that the compiler hands out */
	const char *file;
	size_t unit; /* tells apart the source files of a module; 0 for a global symbol */
	struct cqs_section *section; /* NULL if it is defined elsewhere */
	u8 type;
	u8 visibility;
	bool is_weak;
	bool is_common; /* a variable for which the linker is to make room */
	bool is_absolute; /* @start is its value */
	u64 identity; /* of a function's piece: the same in any build */
	u64 contents[CQS_CONSTANT_DEPTH]; /* of a constant: its digests so far, by depth */
};

/* A relocation, or an address that the assembler has already filled in. */
struct cqs_ref {
	u64 at;
	size_t serial;
	u64 kind; /* the relocation's type; 0 for any plain distance */
	const struct cqs_symbol *symbol; /* NULL if only a section is named */
	struct cqs_section *section;
	u64 offset; /* in the section, or else from the symbol; can be negative */
	bool relative; /* holds a distance */
	bool branch;
	bool indexed; /* a register is added, so it can lie before what it means */
	bool blank; /* the target says nothing: a later reference gives the true one */
	bool patch; /* comes from a table by which the kernel patches or fixes up the code */
};

struct cqs_insn {
	u64 at;
	u64 shape; /* digest of its bytes, less any address */
	u32 ordinal; /* how many before it are not no-ops */
	u8 len;
	bool nop;
};

struct cqs_core_relocation {
	u64 at;
	u64 digest;
	char *text;
};

/* What a symbol with a size covers. */
struct cqs_extent {
	u64 start;
	struct cqs_symbol *symbol;
};

struct cqs_section {
	const char *name;
	u8 *bytes; /* a copy, with addresses zeroed; NULL if the file has none */
	u64 size;
	u64 flags;
	u64 entry_size;
	u64 alignment;
	u32 type;
	bool big_endian;
	/* Each is sorted by offset. */
	CQS_DECLARE_VECTOR(struct cqs_extent, extents);
	CQS_DECLARE_VECTOR(struct cqs_extent, empties); /* variables of no size */
	CQS_DECLARE_VECTOR(struct cqs_ref, refs);
	CQS_DECLARE_VECTOR(struct cqs_insn, insns);
	CQS_DECLARE_VECTOR(struct cqs_core_relocation, core);
	CQS_DECLARE_VECTOR(u64, marks); /* where anything begins or ends */
	/* References that wait to join the sorted ones. */
	CQS_DECLARE_VECTOR(struct cqs_ref, found);
};

struct cqs_object {
	const char *name;
	Elf *elf;
	const struct cqs_arch *arch;
	struct cqs_btf *btf; /* has no types unless the object is for BPF */
	bool is_signed;
	CQS_DECLARE_VECTOR(struct cqs_section, sections);
	CQS_DECLARE_VECTOR(struct cqs_symbol, symbols);
};

/* Reads @path, which may be compressed. Dies with the cause, calling the file @name. */
struct cqs_object *cqs_object_open(const char *path, const char *name);
void cqs_object_close(struct cqs_object *object);

static inline bool cqs_section_is_code(const struct cqs_section *section)
{
	return section->bytes && section->flags & SHF_EXECINSTR;
}

#define cqs_each_between(item, vector, start, end) \
	cqs_each_while(item, vector, cqs_rank(vector, start), (item)->at < (end))

#endif
