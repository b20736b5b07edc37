// SPDX-License-Identifier: GPL-2.0
/*
 * Finds an address's function by bisection, and walks down from there. dwarf_getscopes() is no
 * use: it searches the whole unit each time, and from an inlined function it goes on to where that
 * was defined, not to where it was called. Nor is dwarf_addrdie(): clang writes no .debug_aranges.
 */
#include <dwarf.h>
#include <stdlib.h>
#include <string.h>

#include "symbols/demangle.h"
#include "symbols/scopes.h"
#include "util/grow.h"

/* Of blocks and inlined calls. It bounds the recursion that a damaged file can cause. */
#define MAX_NESTING 256

struct span {
	Dwarf_Addr start, end;
	Dwarf_Die die;
	struct spans *functions; /* of a unit, filled at its first use */
};

struct spans {
	struct span *all;
	size_t nr;
};

struct cqs_scopes {
	struct spans units;
};

struct position {
	const char *file;
	Dwarf_Word line, column;
	unsigned int instance;
};

#define cqs_for_each_child(child, parent) \
	for (int end = dwarf_child(parent, child); !end; end = dwarf_siblingof(child, child))

static void add_spans(struct spans *spans, Dwarf_Die *die, struct spans *functions)
{
	Dwarf_Addr base, start, end;

	for (ptrdiff_t at = 0; (at = dwarf_ranges(die, at, &base, &start, &end)) > 0;) {
		/* The linker moves the code that it discards to 0. */
		if (!start || start >= end)
			continue;
		spans->all = cqs_grow(spans->all, spans->nr, sizeof(*spans->all));
		spans->all[spans->nr++] = (struct span){ start, end, *die, functions };
	}
}

static int compare_spans(const void *left, const void *right)
{
	const struct span *a = left, *b = right;

	return (a->start > b->start) - (a->start < b->start);
}

static void sort_spans(struct spans *spans)
{
	if (spans->nr)
		qsort(spans->all, spans->nr, sizeof(*spans->all), compare_spans);
}

static int compare_to_span(const void *key, const void *element)
{
	const struct span *span = element;
	const Dwarf_Addr *pc = key;

	return (*pc >= span->end) - (*pc < span->start);
}

static struct span *find_span(const struct spans *spans, Dwarf_Addr pc)
{
	if (!spans->nr)
		return NULL;
	return bsearch(&pc, spans->all, spans->nr, sizeof(*spans->all), compare_to_span);
}

struct cqs_scopes *cqs_scopes_new(Dwarf *dwarf)
{
	struct cqs_scopes *scopes = cqs_must(calloc(1, sizeof(*scopes)));
	Dwarf_CU *unit = NULL;
	Dwarf_Die die;

	while (!dwarf_get_units(dwarf, unit, &unit, NULL, NULL, &die, NULL)) {
		struct spans *functions = cqs_must(calloc(1, sizeof(*functions)));
		size_t before = scopes->units.nr;

		/* A skeleton, of split DWARF, has lines but cannot say whose they are. */
		if (dwarf_tag(&die) == DW_TAG_compile_unit &&
		    !dwarf_hasattr(&die, DW_AT_GNU_dwo_id))
			add_spans(&scopes->units, &die, functions);
		if (scopes->units.nr == before)
			free(functions);
	}
	sort_spans(&scopes->units);
	return scopes;
}

static int add_function(Dwarf_Die *function, void *spans)
{
	add_spans(spans, function, NULL);
	return DWARF_CB_OK;
}

static Dwarf_Die *find_function(struct span *unit, Dwarf_Addr pc)
{
	struct span *function;

	if (!unit->functions->nr) {
		dwarf_getfuncs(&unit->die, add_function, unit->functions, 0);
		sort_spans(unit->functions);
	}
	function = find_span(unit->functions, pc);
	return function ? &function->die : NULL;
}

static Dwarf_Word number(Dwarf_Die *die, unsigned int name)
{
	Dwarf_Attribute attribute;
	Dwarf_Word value;

	return dwarf_formudata(dwarf_attr(die, name, &attribute), &value) ? 0 : value;
}

static const char *name_of(Dwarf_Die *die)
{
	return dwarf_diename(die) ?: "";
}

/* 0 if all its code was optimised away. */
static Dwarf_Addr first_address(Dwarf_Die *die)
{
	Dwarf_Addr base, start, end;

	for (ptrdiff_t at = 0; (at = dwarf_ranges(die, at, &base, &start, &end)) > 0;) {
		if (start < end)
			return start;
	}
	return 0;
}

/* Finds the inlined call that @pc is in, among those that @scope makes itself. */
static bool find_call(Dwarf_Die *scope, Dwarf_Addr pc, Dwarf_Die *call, unsigned int nesting)
{
	Dwarf_Die child;

	cqs_for_each_child(&child, scope) {
		int tag = dwarf_tag(&child);

		if (tag == DW_TAG_inlined_subroutine && dwarf_haspc(&child, pc) > 0) {
			*call = child;
			return true;
		}
		if (tag == DW_TAG_lexical_block && nesting < MAX_NESTING &&
		    find_call(&child, pc, call, nesting + 1))
			return true;
	}
	return false;
}

static bool look_alike(Dwarf_Die *a, Dwarf_Die *b)
{
	return number(a, DW_AT_call_line) == number(b, DW_AT_call_line) &&
	       number(a, DW_AT_call_column) == number(b, DW_AT_call_column) &&
	       number(a, DW_AT_call_file) == number(b, DW_AT_call_file) &&
	       !strcmp(name_of(a), name_of(b));
}

/* The other calls of one function at one line and column, as a macro makes them. */
struct twins {
	unsigned int nr, earlier;
};

static void count_twins(Dwarf_Die *scope, Dwarf_Die *call, struct twins *twins,
			unsigned int nesting)
{
	Dwarf_Die child;

	cqs_for_each_child(&child, scope) {
		int tag = dwarf_tag(&child);

		if (tag == DW_TAG_lexical_block && nesting < MAX_NESTING) {
			count_twins(&child, call, twins, nesting + 1);
		} else if (tag == DW_TAG_inlined_subroutine && child.addr != call->addr &&
			   look_alike(&child, call) && first_address(&child)) {
			twins->nr++;
			twins->earlier += first_address(&child) < first_address(call);
		}
	}
}

static struct position call_position(Dwarf_Die *unit, Dwarf_Die *scope, Dwarf_Die *call)
{
	struct position position = {
		.line = number(call, DW_AT_call_line),
		.column = number(call, DW_AT_call_column),
	};
	struct twins twins = {};
	Dwarf_Files *files;

	if (dwarf_hasattr(call, DW_AT_call_file) && !dwarf_getsrcfiles(unit, &files, NULL))
		position.file = dwarf_filesrc(files, number(call, DW_AT_call_file), NULL, NULL);
	count_twins(scope, call, &twins, 0);
	position.instance = twins.nr ? twins.earlier + 1 : 0;
	return position;
}

static struct position code_position(Dwarf_Die *unit, Dwarf_Addr pc)
{
	Dwarf_Line *row = dwarf_getsrc_die(unit, pc);
	int line = 0, column = 0;

	if (!row)
		return (struct position){};
	dwarf_lineno(row, &line);
	dwarf_linecol(row, &column);
	return (struct position){ dwarf_linesrc(row, NULL, NULL), line, column };
}

static const char *path_of(struct cqs_pool *pool, Dwarf_Die *unit, const char *file)
{
	Dwarf_Attribute attribute;
	const char *folder = dwarf_formstring(dwarf_attr(unit, DW_AT_comp_dir, &attribute));

	while (!strncmp(file, "./", 2))
		file += 2;
	if (file[0] != '/' && folder && folder[0] == '/')
		return cqs_pool_format(pool, "%s/%s", folder, file);
	return cqs_pool_text(pool, file);
}

static const char *linkage_name(Dwarf_Die *die)
{
	Dwarf_Attribute attribute;

	return dwarf_formstring(dwarf_attr_integrate(die, DW_AT_linkage_name, &attribute));
}

static struct cqs_frame new_frame(struct cqs_pool *pool, Dwarf_Die *unit, Dwarf_Die *scope,
				  struct position position)
{
	struct cqs_frame frame = { .inlined = scope &&
					      dwarf_tag(scope) == DW_TAG_inlined_subroutine };

	if (scope && (frame.inlined || dwarf_diename(scope))) {
		char *demangled = cqs_demangle(linkage_name(scope));
		char *name = cqs_printable(demangled ?: dwarf_diename(scope) ?: "[unknown]");

		frame.function = cqs_pool_text(pool, name);
		free(demangled);
		free(name);
	}
	if (!position.file || !position.line)
		return frame;
	frame.file = path_of(pool, unit, position.file);
	frame.line = cqs_known(position.line);
	frame.column = (struct cqs_optional_number){ position.column, position.column };
	frame.instance = (struct cqs_optional_number){ position.instance, position.instance };
	return frame;
}

static void add_frames(struct cqs_pool *pool, struct cqs_scope_list *frames, Dwarf_Die *unit,
		       Dwarf_Die *scope, Dwarf_Addr pc, unsigned int nesting)
{
	struct position position;
	Dwarf_Die call;

	if (scope && nesting < MAX_NESTING && find_call(scope, pc, &call, nesting)) {
		add_frames(pool, frames, unit, &call, pc, nesting + 1);
		position = call_position(unit, scope, &call);
	} else {
		position = code_position(unit, pc);
	}
	*cqs_list_add(pool, frames) = new_frame(pool, unit, scope, position);
}

struct cqs_scope_list cqs_scopes_describe(struct cqs_scopes *scopes, Dwarf_Addr pc,
					  struct cqs_pool *pool)
{
	struct span *unit = find_span(&scopes->units, pc);
	struct cqs_scope_list frames = {};
	Dwarf_Die *function;

	if (!unit)
		return frames;
	function = find_function(unit, pc);
	/* In C, code outside any function would get the line of whatever lies before it. */
	if (!function && dwarf_srclang(&unit->die) != DW_LANG_Mips_Assembler)
		return frames;

	add_frames(pool, &frames, &unit->die, function, pc, 0);
	if (frames.nr == 1 && !frames.at->line.is_known)
		frames.nr = 0;
	return frames;
}

bool cqs_scopes_same_unit(struct cqs_scopes *scopes, Dwarf_Addr a, Dwarf_Addr b)
{
	const struct span *first = find_span(&scopes->units, a);
	const struct span *second = find_span(&scopes->units, b);

	return first && second && first->die.addr == second->die.addr;
}

/* DWARF 5 and its GNU forerunner name a call site's attributes differently. */
static const char *callee_at(Dwarf_Die *site, Dwarf_Addr pc, unsigned int return_pc,
			     unsigned int origin)
{
	Dwarf_Attribute attribute;
	Dwarf_Addr after;
	Dwarf_Die callee;

	if (dwarf_formaddr(dwarf_attr(site, return_pc, &attribute), &after) || after != pc + 1)
		return NULL;
	return dwarf_formref_die(dwarf_attr(site, origin, &attribute), &callee) ? name_of(&callee) :
										  "";
}

static const char *find_callee(Dwarf_Die *scope, Dwarf_Addr pc, unsigned int nesting)
{
	const char *callee = NULL;
	Dwarf_Die child;

	cqs_for_each_child(&child, scope) {
		int tag = dwarf_tag(&child);

		if (tag == DW_TAG_call_site)
			callee = callee_at(&child, pc, DW_AT_call_return_pc, DW_AT_call_origin);
		else if (tag == DW_TAG_GNU_call_site)
			callee = callee_at(&child, pc, DW_AT_low_pc, DW_AT_abstract_origin);
		else if (nesting < MAX_NESTING)
			callee = find_callee(&child, pc, nesting + 1);
		if (callee)
			break;
	}
	return callee;
}

const char *cqs_scopes_callee(struct cqs_scopes *scopes, Dwarf_Addr pc)
{
	struct span *unit = find_span(&scopes->units, pc);
	Dwarf_Die *function = unit ? find_function(unit, pc) : NULL;

	return function ? find_callee(function, pc, 0) : NULL;
}
