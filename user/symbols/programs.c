// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "symbols/demangle.h"
#include "symbols/locate.h"
#include "symbols/programs.h"

/* One build of a program or library, at one path. */
struct program {
	struct cqs_program_file file;
	struct cqs_binary *code; /* at that path; NULL if it is gone or replaced */
	struct cqs_binary *debug; /* NULL, or perhaps only its symbols */
	bool was_searched;
	char *obstacle;
};

static struct cqs_pool *pool;
static CQS_LIST_OF(struct program *) programs;

static const char *own(const char *text)
{
	return text ? cqs_pool_text(pool, text) : NULL;
}

static struct program *program_of(const struct cqs_frame *frame)
{
	struct cqs_program_file file;
	struct program *program;
	void **known;

	pool = pool ?: cqs_pool_new();
	file = (struct cqs_program_file){ own(frame->module), own(frame->path),
					  own(frame->build_id), own(frame->stamp) };
	known = cqs_pool_slot(pool, &programs, &file, sizeof(file));
	if (!*known) {
		*known = program = cqs_pool_alloc(pool, sizeof(*program));
		program->file = file;
		program->code = cqs_locate_program(&file, &program->obstacle);
		*cqs_list_add(pool, &programs) = program;
	}
	return *known;
}

/* The first @len bytes of @symbol, for people. */
static const char *readable(struct cqs_pool *into, const char *symbol, size_t len)
{
	char *name = cqs_must(strndup(symbol, len)), *demangled = cqs_demangle(name);
	char *printable = cqs_printable(demangled ?: name);
	const char *kept = cqs_pool_text(into, printable);

	free(printable);
	free(demangled);
	free(name);
	return kept;
}

/* Not every dot marks a piece of a function: Rust and Go have them within names. */
static size_t len_without_piece(const char *symbol)
{
	static const char *const marks[] = { ".cold",	    ".part.",	  ".isra.",
					     ".constprop.", ".lto_priv.", ".llvm." };
	size_t len = strlen(symbol);

	for (size_t i = 0; i < ARRAY_SIZE(marks); i++) {
		const char *piece = strstr(symbol, marks[i]);

		if (piece)
			len = MIN(len, (size_t)(piece - symbol));
	}
	return len;
}

/* A symbol may end in "@VERSION". */
static bool name_by(struct cqs_binary *binary, struct cqs_pool *into, struct cqs_frame *frame)
{
	const struct cqs_binary_symbol *symbol =
		binary ? cqs_binary_function_at(binary, frame->address.value) : NULL;
	size_t len, end;

	if (!symbol)
		return false;
	end = strcspn(symbol->name, "@");
	len = MIN(end, len_without_piece(symbol->name));
	frame->function = readable(into, symbol->name, len);
	frame->offset = frame->address.value + 1 - symbol->start;
	frame->size = cqs_known(symbol->size);
	frame->symbol = len == end ? NULL :
				     cqs_pool_format(into, "%s%s", frame->function,
						     readable(into, symbol->name + len, end - len));
	return true;
}

void cqs_program_name(struct cqs_pool *into, struct cqs_frame *frame)
{
	name_by(program_of(frame)->code, into, frame);
}

static const struct cqs_frames *describe(struct program *program, struct cqs_frame frame)
{
	struct cqs_scope_list scopes = {};
	struct cqs_frames frames = {};

	if (!name_by(program->debug, pool, &frame) && !frame.offset)
		name_by(program->code, pool, &frame);
	if (program->debug && program->debug->scopes)
		scopes = cqs_scopes_describe(program->debug->scopes, frame.address.value, pool);
	cqs_list_for_each(scope, &scopes) {
		struct cqs_frame whole = frame;

		whole.inlined = scope->inlined;
		whole.file = scope->file;
		whole.line = scope->line;
		whole.column = scope->column;
		whole.instance = scope->instance;
		if (scope->inlined)
			whole.symbol = NULL;
		/* DWARF may give a C++ function without its class, which its symbol has. */
		if (scope->function && (scope->inlined || !strstr(frame.function, "::")))
			whole.function = scope->function;
		*cqs_list_add(pool, &frames) = cqs_frame_share(pool, &whole);
	}
	if (!frames.nr)
		*cqs_list_add(pool, &frames) = cqs_frame_share(pool, &frame);
	return cqs_frames_share(pool, frames.at, frames.nr);
}

const struct cqs_frames *cqs_program_describe(const struct cqs_frame *frame)
{
	struct program *program = program_of(frame);
	struct cqs_frame kept = {
		.function = cqs_pool_text(pool, frame->function),
		.module = program->file.name,
		.offset = frame->offset,
		.size = frame->size,
		.build_id = program->file.build_id,
		.symbol = own(frame->symbol),
		.path = program->file.path,
		.address = frame->address,
		.stamp = program->file.stamp,
	};
	const struct cqs_frame *key = cqs_frame_share(pool, &kept);
	void **known = cqs_pool_slot(pool, program, &key, sizeof(void *));

	if (!program->was_searched)
		program->debug =
			cqs_locate_debug(&program->file, program->code, &program->obstacle);
	program->was_searched = true;
	if (!*known)
		*known = (void *)describe(program, kept);
	return *known;
}

/* They are in most chains, and nobody looks for a mistake in them. */
static bool is_of_system(const char *name)
{
	static const char *const prefixes[] = { "libibverbs.so", "librdmacm.so", "libc.so" };

	for (size_t i = 0; i < ARRAY_SIZE(prefixes); i++) {
		if (!strncmp(name, prefixes[i], strlen(prefixes[i])))
			return true;
	}
	return false;
}

void cqs_programs_without_lines(void (*visit)(const char *name, const char *obstacle,
					      void *context),
				void *context)
{
	cqs_list_for_each(each, &programs) {
		const struct program *program = *each;

		if (program->was_searched && !is_of_system(program->file.name) &&
		    !(program->debug && program->debug->scopes))
			visit(program->file.name, program->obstacle, context);
	}
}
