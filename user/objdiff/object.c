// SPDX-License-Identifier: GPL-2.0
#include <elfutils/libdwelf.h>
#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "objdiff/arch.h"
#include "objdiff/core.h"
#include "objdiff/layout.h"
#include "objdiff/names.h"
#include "symbols/unpack.h"

static void require(const struct cqs_object *object, bool sound, const char *part)
{
	if (!sound)
		cqs_die("%s is a damaged ELF file: %s cannot be read\nbuild or copy it again",
			object->name, part);
}

static Elf *read_elf(const char *path, const char *name)
{
	int fd = cqs_unpack_open(path);
	char magic[SELFMAG] = {};
	Elf *elf;

	if (fd < 0 && errno == ENOEXEC)
		cqs_die("%s is not a regular file\ngive an object (.o) or a module (.ko)", name);
	if (fd < 0 && errno == EBADMSG)
		cqs_die("%s is a damaged zstd file\nbuild or copy it again", name);
	if (fd < 0)
		cqs_die("%s cannot be opened: %m", name);
	if (pread(fd, magic, SELFMAG, 0) > 0 && !memcmp(magic, "BC\xc0\xde", SELFMAG))
		cqs_die("%s is LLVM bitcode, not an ELF file\ncompile without -flto and -emit-llvm",
			name);
	elf_version(EV_CURRENT);
	elf = dwelf_elf_begin(fd);
	if (elf_kind(elf) == ELF_K_AR)
		cqs_die("%s is an archive, not an ELF file\ntake the objects out with 'ar x'",
			name);
	if (elf_kind(elf) != ELF_K_ELF || !elf_rawfile(elf, NULL))
		cqs_die("%s is not an ELF file, or is damaged\ngive an object (.o) or a module (.ko)",
			name);
	elf_cntl(elf, ELF_C_FDDONE);
	close(fd);
	return elf;
}

static void read_header(struct cqs_object *object, GElf_Ehdr *header)
{
	static const struct cqs_arch *const known[] = { &cqs_x86_64, &cqs_arm64, &cqs_bpf };

	require(object, gelf_getehdr(object->elf, header), "its header");
	for (size_t i = 0; i < ARRAY_SIZE(known); i++) {
		if (known[i]->machine == header->e_machine)
			object->arch = known[i];
	}
	if (!object->arch)
		cqs_die("%s is for another machine (%s)\nonly x86-64, arm64 and BPF can be compared",
			object->name, dwelf_elf_e_machine_string(header->e_machine) ?: "unknown");
	if (header->e_type != ET_REL)
		cqs_die("%s is already linked, so what its code refers to is lost\n"
			"give the objects (.o) that it was made from, or a module (.ko)",
			object->name);
}

static void read_section(struct cqs_object *object, Elf_Scn *scn, size_t names,
			 struct cqs_section *section)
{
	const Elf_Data *data;
	GElf_Shdr header;

	require(object, gelf_getshdr(scn, &header), "a section's header");
	section->name = elf_strptr(object->elf, names, header.sh_name);
	require(object, section->name, "a section's name");
	section->size = header.sh_size;
	section->flags = header.sh_flags;
	section->entry_size = header.sh_entsize;
	section->alignment = header.sh_addralign;
	section->type = header.sh_type;
	if (!header.sh_size)
		return;
	if (header.sh_type == SHT_NOBITS && header.sh_flags & SHF_EXECINSTR)
		cqs_die("%s holds debug information but no code\ngive the object itself",
			object->name);
	if (header.sh_type == SHT_NOBITS || !(header.sh_flags & SHF_ALLOC))
		return;
	data = elf_rawdata(scn, NULL);
	require(object, data && data->d_buf && data->d_size == header.sh_size, "a section");
	section->bytes = memcpy(cqs_must(malloc(data->d_size)), data->d_buf, data->d_size);
}

static void read_sections(struct cqs_object *object, bool big_endian)
{
	size_t nr, names;

	require(object,
		!elf_getshdrnum(object->elf, &nr) && nr && !elf_getshdrstrndx(object->elf, &names),
		"its table of sections");
	for (size_t i = 0; i < nr; i++) {
		struct cqs_section section = { .name = "", .big_endian = big_endian };

		if (i)
			read_section(object, elf_getscn(object->elf, i), names, &section);
		cqs_push(object->sections, section);
	}
}

static Elf_Scn *next_of_type(Elf *elf, Elf_Scn *scn, u32 type, GElf_Shdr *header)
{
	do
		scn = elf_nextscn(elf, scn);
	while (scn && gelf_getshdr(scn, header)->sh_type != type);
	return scn;
}

static struct cqs_section *section_of(const struct cqs_object *object, const GElf_Sym *raw,
				      size_t extended)
{
	size_t index = raw->st_shndx == SHN_XINDEX ? extended : raw->st_shndx;
	struct cqs_section *section;

	if (!index || (raw->st_shndx >= SHN_LORESERVE && raw->st_shndx != SHN_XINDEX))
		return NULL;
	require(object, index < object->sections.nr, "a symbol's section");
	section = &object->sections.at[index];
	if (!(section->flags & SHF_ALLOC))
		return NULL;
	require(object,
		!raw->st_size || (raw->st_value <= section->size &&
				  raw->st_size <= section->size - raw->st_value),
		"a symbol's extent");
	return section;
}

static void read_symbols(struct cqs_object *object)
{
	GElf_Shdr header;
	Elf_Data *extension =
		elf_getdata(next_of_type(object->elf, NULL, SHT_SYMTAB_SHNDX, &header), NULL);
	Elf_Scn *table = next_of_type(object->elf, NULL, SHT_SYMTAB, &header);
	Elf_Data *data = elf_getdata(table, NULL);
	const char *file = "";
	Elf32_Word extended;
	size_t unit = 1;
	GElf_Sym raw;

	if (!table)
		cqs_die("%s has no symbol table: it is stripped or damaged\n"
			"give the file as the compiler wrote it",
			object->name);
	require(object, data, "its symbol table");
	for (int i = 0; gelf_getsymshndx(data, extension, i, &raw, &extended); i++) {
		const char *name = elf_strptr(object->elf, header.sh_link, raw.st_name);
		bool local = GELF_ST_BIND(raw.st_info) == STB_LOCAL;

		require(object, name, "a symbol's name");
		if (!strcmp(name, "__gnu_lto_slim"))
			cqs_die("%s holds no machine code yet\ncompile without -flto",
				object->name);
		if (GELF_ST_TYPE(raw.st_info) == STT_FILE) {
			file = name;
			unit++;
		}
		cqs_push(object->symbols, { .start = raw.st_value,
					    .size = raw.st_size,
					    .name = name,
					    .stem = cqs_name_stem(name),
					    .file = local ? file : "",
					    .unit = local ? unit : 0,
					    .section = section_of(object, &raw, extended),
					    .type = GELF_ST_TYPE(raw.st_info),
					    .visibility = GELF_ST_VISIBILITY(raw.st_other),
					    .is_weak = GELF_ST_BIND(raw.st_info) == STB_WEAK,
					    .is_common = raw.st_shndx == SHN_COMMON,
					    .is_absolute = raw.st_shndx == SHN_ABS });
	}
}

static void add_relocation(struct cqs_object *object, struct cqs_section *section,
			   const GElf_Rela *raw)
{
	struct cqs_ref ref = { .at = raw->r_offset, .kind = GELF_R_TYPE(raw->r_info) };
	const struct cqs_symbol *symbol;

	/* objtool leaves these where it has turned a call or a jump into a no-op. */
	if (!ref.kind)
		return;
	require(object, GELF_R_SYM(raw->r_info) < object->symbols.nr && ref.at < section->size,
		"a relocation");
	symbol = &object->symbols.at[GELF_R_SYM(raw->r_info)];
	ref.symbol = symbol->type == STT_SECTION && symbol->section ? NULL : symbol;
	ref.section = symbol->section;
	ref.offset = raw->r_addend + (symbol->section ? symbol->start : 0);
	object->arch->relocate(section, &ref);
	cqs_push(section->found, ref);
}

static bool get_relocation(Elf_Data *data, int index, GElf_Rela *raw)
{
	GElf_Rel plain;

	if (!gelf_getrel(data, index, &plain))
		return gelf_getrela(data, index, raw);
	*raw = (GElf_Rela){ plain.r_offset, plain.r_info };
	return true;
}

static void read_relocations(struct cqs_object *object, u32 type)
{
	GElf_Shdr header;

	for (Elf_Scn *scn = NULL; (scn = next_of_type(object->elf, scn, type, &header));) {
		struct cqs_section *section;
		Elf_Data *data;
		GElf_Rela raw;

		require(object, header.sh_info < object->sections.nr, "a table of relocations");
		section = &object->sections.at[header.sh_info];
		if (!section->bytes)
			continue;
		data = elf_getdata(scn, NULL);
		require(object, data, "a table of relocations");
		for (int i = 0; get_relocation(data, i, &raw); i++)
			add_relocation(object, section, &raw);
	}
}

static bool leads_to_nameless_code(const struct cqs_ref *ref)
{
	const struct cqs_section *section = ref->section;
	size_t place;

	if (!section || ref->patch || ref->blank || !cqs_starts_with(section->name, ".text"))
		return false;
	place = cqs_rank(section->insns, ref->offset);
	return place < section->insns.nr && !section->insns.at[place].nop &&
	       !cqs_symbol_over(section, ref->offset);
}

/* Any strip takes the names of source files, but not every one takes those of static functions. */
static bool has_lost_functions(const struct cqs_object *object)
{
	cqs_each(symbol, object->symbols) {
		if (symbol->type == STT_FILE)
			return false;
	}
	cqs_each(section, object->sections) {
		/* It also lists the weak functions that the linker replaced, which never run. */
		if (!strcmp(section->name, "__mcount_loc"))
			continue;
		cqs_each(ref, section->refs) {
			/* The kernel's tables of distances also point to alternatives. */
			if ((cqs_section_is_code(section) || !ref->relative) &&
			    leads_to_nameless_code(ref))
				return true;
		}
	}
	return false;
}

static bool is_signed(Elf *elf)
{
	static const char end[] = "~Module signature appended~\n";
	size_t size, len = strlen(end);
	const char *image = elf_rawfile(elf, &size);

	return size > len && !memcmp(image + size - len, end, len);
}

struct cqs_object *cqs_object_open(const char *path, const char *name)
{
	struct cqs_object *object = cqs_must(calloc(1, sizeof(*object)));
	GElf_Ehdr header;

	object->name = name;
	object->elf = read_elf(path, name);
	read_header(object, &header);
	read_sections(object, header.e_ident[EI_DATA] == ELFDATA2MSB);
	read_symbols(object);
	read_relocations(object, SHT_RELA);
	read_relocations(object, SHT_REL);
	cqs_layout_build(object);
	object->is_signed = is_signed(object->elf);
	object->btf = cqs_must(malloc(sizeof(*object->btf)));
	*object->btf = cqs_btf_read(object);
	cqs_core_attach(object, object->btf);
	if (has_lost_functions(object))
		cqs_warn(
			"%s has code without symbols, which can be compared only as a whole\n"
			"if it was stripped of them, give it unstripped or use strip --strip-debug",
			name);
	return object;
}

void cqs_object_close(struct cqs_object *object)
{
	cqs_each(section, object->sections) {
		cqs_each(relocation, section->core)
			free(relocation->text);
		free(section->core.at);
		free(section->bytes);
		free(section->extents.at);
		free(section->empties.at);
		free(section->refs.at);
		free(section->insns.at);
		free(section->marks.at);
		free(section->found.at);
	}
	cqs_each(symbol, object->symbols)
		free(symbol->stem);
	cqs_btf_free(object->btf);
	free(object->btf);
	free(object->sections.at);
	free(object->symbols.at);
	elf_end(object->elf);
	free(object);
}
