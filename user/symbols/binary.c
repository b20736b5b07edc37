// SPDX-License-Identifier: GPL-2.0
#include <elfutils/libdwelf.h>
#include <string.h>
#include <unistd.h>

#include "symbols/binary.h"
#include "util/hex.h"

/* locate.c decides where to look, and in which order. */
static int look_no_further(Dwfl_Module *module, void **context, const char *name, Dwarf_Addr base,
			   const char *path, const char *link, GElf_Word crc, char **found)
{
	return -1;
}

static const Dwfl_Callbacks callbacks = {
	.find_debuginfo = look_no_further,
	.section_address = dwfl_offline_section_address,
};

static char *read_build_id(Dwfl_Module *module)
{
	const unsigned char *bits = NULL;
	GElf_Addr unused;
	int len;

	dwfl_module_getelf(module, &unused);
	len = dwfl_module_build_id(module, &bits, &unused);
	return cqs_hex(bits, MAX(len, 0));
}

struct cqs_binary *cqs_binary_open(const char *path, int fd)
{
	struct cqs_binary *binary = cqs_must(calloc(1, sizeof(*binary)));

	binary->session = cqs_must(dwfl_begin(&callbacks));
	binary->module = dwfl_report_offline(binary->session, "", path, fd);
	dwfl_report_end(binary->session, NULL, NULL);
	if (!binary->module) {
		/* libdw takes over a descriptor only with its module. */
		close(fd);
		cqs_binary_close(binary);
		return NULL;
	}
	binary->build_id = read_build_id(binary->module);
	return binary;
}

void cqs_binary_close(struct cqs_binary *binary)
{
	dwfl_end(binary->session);
	free(binary->symbols);
	free(binary->build_id);
	free(binary);
}

static void read_symbols(struct cqs_binary *binary, Dwarf_Addr bias)
{
	int nr = dwfl_module_getsymtab(binary->module);

	binary->symbols = cqs_must(calloc(MAX(nr, 1), sizeof(*binary->symbols)));
	for (int i = 1; i < nr; i++) {
		struct cqs_binary_symbol *symbol = &binary->symbols[binary->nr_symbols];
		GElf_Sym elf;
		int type;

		symbol->name = dwfl_module_getsym_info(binary->module, i, &elf, &symbol->start,
						       &symbol->section, NULL, NULL);
		if (!symbol->name || symbol->section == SHN_UNDEF || symbol->section == SHN_ABS)
			continue;
		type = GELF_ST_TYPE(elf.st_info);
		symbol->start -= bias;
		symbol->size = elf.st_size;
		symbol->global = GELF_ST_BIND(elf.st_info) != STB_LOCAL;
		symbol->function = type == STT_FUNC;
		binary->nr_symbols += type == STT_FUNC || type == STT_NOTYPE;
	}
}

static int by_start(const void *left, const void *right)
{
	const struct cqs_binary_symbol *a = left, *b = right;

	return (a->start > b->start) - (a->start < b->start);
}

static int by_name(const void *left, const void *right)
{
	const struct cqs_binary_symbol *a = left, *b = right;

	return strcmp(a->name, b->name);
}

static void measure_room(struct cqs_binary_symbol *symbols, size_t nr)
{
	size_t next = 0;

	qsort(symbols, nr, sizeof(*symbols), by_start);
	for (struct cqs_binary_symbol *symbol = symbols; symbol < symbols + nr; symbol++) {
		while (next < nr &&
		       (!symbols[next].function || symbols[next].start <= symbol->start))
			next++;
		if (next < nr && symbols[next].section == symbol->section)
			symbol->room = symbols[next].start - symbol->start;
		else
			symbol->room = ~0ULL;
	}
}

bool cqs_binary_load(struct cqs_binary *binary)
{
	Dwarf_Addr bias;
	Dwarf *dwarf = dwfl_module_getdwarf(binary->module, &bias);

	if (!dwarf || dwfl_module_getsymtab(binary->module) <= 0)
		return false;
	binary->scopes = cqs_scopes_new(dwarf);
	read_symbols(binary, bias);
	measure_room(binary->symbols, binary->nr_symbols);
	qsort(binary->symbols, binary->nr_symbols, sizeof(*binary->symbols), by_name);
	return true;
}

const struct cqs_binary_symbol *cqs_binary_symbols(const struct cqs_binary *binary,
						   const char *name, size_t *nr)
{
	const struct cqs_binary_symbol *first, *end = binary->symbols + binary->nr_symbols;
	const struct cqs_binary_symbol key = { .name = name };

	first = bsearch(&key, binary->symbols, binary->nr_symbols, sizeof(key), by_name);
	*nr = 0;
	while (first && first > binary->symbols && !by_name(first - 1, &key))
		first--;
	while (first && first + *nr < end && !by_name(first + *nr, &key))
		++*nr;
	return first;
}

static Dwarf *dwarf_of(struct cqs_binary *binary)
{
	Dwarf_Addr bias;

	return dwfl_module_getdwarf(binary->module, &bias);
}

static Elf *elf_of(struct cqs_binary *binary)
{
	Dwarf_Addr bias;

	return dwfl_module_getelf(binary->module, &bias);
}

bool cqs_binary_has_dwarf(struct cqs_binary *binary)
{
	return dwarf_of(binary);
}

void cqs_binary_load_lines(struct cqs_binary *binary)
{
	binary->scopes = cqs_scopes_new(dwarf_of(binary));
}

/* Of a function's names, the one that its callers know comes last. */
static int by_start_and_rank(const void *left, const void *right)
{
	const struct cqs_binary_symbol *a = left, *b = right;
	int underscores = (int)strspn(b->name, "_") - (int)strspn(a->name, "_");

	return by_start(a, b) ?: a->global - b->global ?: underscores ?: by_name(b, a);
}

static void load_functions(struct cqs_binary *binary)
{
	Dwarf_Addr bias = 0;
	size_t nr = 0;

	dwfl_module_getelf(binary->module, &bias);
	read_symbols(binary, bias);
	for (size_t i = 0; i < binary->nr_symbols; i++) {
		if (binary->symbols[i].function && binary->symbols[i].size)
			binary->symbols[nr++] = binary->symbols[i];
	}
	binary->nr_symbols = nr;
	qsort(binary->symbols, nr, sizeof(*binary->symbols), by_start_and_rank);
}

/* In a stripped file, the symbol before an address is seldom that of its function. */
const struct cqs_binary_symbol *cqs_binary_function_at(struct cqs_binary *binary, u64 address)
{
	size_t low = 0, high;

	if (!binary->symbols)
		load_functions(binary);
	for (high = binary->nr_symbols; low < high;) {
		size_t middle = (low + high) / 2;

		if (binary->symbols[middle].start <= address)
			low = middle + 1;
		else
			high = middle;
	}
	if (!low || address - binary->symbols[low - 1].start >= binary->symbols[low - 1].size)
		return NULL;
	return &binary->symbols[low - 1];
}

const char *cqs_binary_debuglink(struct cqs_binary *binary, u32 *crc)
{
	Elf *elf = elf_of(binary);

	return elf ? dwelf_elf_gnu_debuglink(elf, crc) : NULL;
}

const char *cqs_binary_supplement(struct cqs_binary *binary, char **build_id)
{
	const void *bits;
	const char *name;
	ssize_t len = dwelf_dwarf_gnu_debugaltlink(dwarf_of(binary), &name, &bits);

	if (len <= 0)
		return NULL;
	*build_id = cqs_hex(bits, len);
	return name;
}

/* It has no symbols, without which libdwfl would not give its DWARF. */
bool cqs_binary_add_supplement(struct cqs_binary *binary, struct cqs_binary *supplement)
{
	Dwarf *dwarf = dwarf_begin_elf(elf_of(supplement), DWARF_C_READ, NULL);

	if (dwarf)
		dwarf_setalt(dwarf_of(binary), dwarf);
	return dwarf;
}
