// SPDX-License-Identifier: GPL-2.0
#include <fnmatch.h>
#include <string.h>

#include "objdiff/arch.h"
#include "objdiff/names.h"
#include "objdiff/sections.h"

struct family {
	const char *pattern, *name;
};

/* The first that matches counts. Two dots, as in .data..percpu, mark a section of the kernel's. */
static const struct family roles[] = {
	{ ".data.rel.ro*", ".rodata" },
	{ ".data.once", ".data.once" },
	{ ".text.[!.]*", ".text" },
	{ ".rodata.[!.]*", ".rodata" },
	{ ".rodata..L*", ".rodata" },
	{ ".data.[!.]*", ".data" },
	{ ".data..L*", ".data" },
	{ ".bss", ".data" },
	{ ".bss.[!.]*", ".data" },
	{ ".tbss*", ".tdata" },
	{ ".tdata*", ".tdata" },
	{ ".gcc_except_table*", ".gcc_except_table" },
	{},
};

/* These describe the code, and would differ whenever a function or a line has moved. */
static const struct family descriptions[] = {
	{ ".*debug_*", "debug information" },
	{ ".gnu_debuglink", "debug information" },
	{ ".BTF*", "BTF" },
	{ ".eh_frame", "unwind tables" },
	{ ".sframe", "unwind tables" },
	{ ".orc_*", "unwind tables" },
	{ "__bug_table", "lines and flags of BUG() and WARN()" },
	{ "__dyndbg", "pr_debug() descriptors" },
	{ "__mcount_loc", "lists of call sites" },
	{ "__patchable_function_entries", "lists of call sites" },
	{ ".*_sites", "lists of call sites" },
	{ ".ibt_endbr_seal", "lists of call sites" },
	{ ".parainstructions", "lists of call sites" },
	{ ".smp_locks", "lists of call sites" },
	{ ".discard*", "notes for the build" },
	{ ".comment", "notes for the build" },
	{ ".llvm_addrsig", "notes for the build" },
	{ ".note.gnu.build-id", "the build id" },
	{},
};

static const char *family_of(const struct family *families, const char *name)
{
	while (families->pattern && fnmatch(families->pattern, name, 0))
		families++;
	return families->name;
}

char *cqs_section_role(const struct cqs_object *object, const struct cqs_section *section)
{
	/* A BPF loader makes a map of each section of data, and attaches a program by its section. */
	if (object->arch == &cqs_bpf)
		return cqs_section_is_code(section) || !cqs_starts_with(section->name, ".rodata") ?
			       cqs_format("%s", section->name) :
			       cqs_name_stem(section->name);
	return cqs_format("%s", family_of(roles, section->name) ?: section->name);
}

bool cqs_section_patches_code(const struct cqs_section *section)
{
	return !strcmp(section->name, "__jump_table") || !strcmp(section->name, "__ex_table") ||
	       cqs_starts_with(section->name, ".altinstr");
}

const char *cqs_section_left_out(const struct cqs_object *object, const struct cqs_section *section)
{
	u32 type = section->type;

	if (!section->size || type == SHT_SYMTAB || type == SHT_SYMTAB_SHNDX ||
	    type == SHT_STRTAB || type == SHT_RELA || type == SHT_REL || type == SHT_GROUP)
		return NULL;
	if (object->arch == &cqs_bpf && cqs_starts_with(section->name, ".BTF"))
		return strcmp(section->name, ".BTF.ext") ? NULL : "source lines in BTF";
	if (object->arch == &cqs_bpf && section->flags & SHF_ALLOC &&
	    strcmp(section->name, ".eh_frame") != 0)
		return NULL;
	return family_of(descriptions, section->name) ?:
		       (section->flags & SHF_ALLOC ? NULL : section->name);
}
