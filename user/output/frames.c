// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "output/frames.h"

struct cqs_position cqs_frame_position(const struct cqs_frame *frame)
{
	u64 line = frame->line.value, column = frame->column.value;
	u64 instance = frame->instance.value;
	struct cqs_position position = {};
	char *end = position.text;

	if (line)
		end += sprintf(end, "%llu", line);
	if (line && column)
		end += sprintf(end, ":%llu", column);
	if (line && instance)
		sprintf(end, "#%llu", instance);
	return position;
}

static void put_function(FILE *out, const struct cqs_frame *frame)
{
	const char *symbol = frame->symbol ?: "", *module = frame->module;

	/* A program's frame that has no name is shown as addr2line wants it. */
	if (frame->path && *frame->path && !frame->offset && !frame->line.is_known &&
	    !frame->inlined) {
		fprintf(out, "%s+%#llx", frame->path, frame->address.value);
		return;
	}
	fputs(frame->function, out);
	if (frame->inlined) {
		fputs(" (inlined)", out);
		return;
	}
	if (*symbol)
		fprintf(out, " (%s+%#llx)", symbol, frame->offset);
	else if (frame->offset)
		fprintf(out, "+%#llx", frame->offset);
	if (*module && *module != '[' && strcmp(module, "vmlinux") != 0)
		fprintf(out, " [%s%s]", module, frame->gone ? ", unloaded" : "");
}

char *cqs_frame_text(const struct cqs_frame *frame)
{
	char *raw, *text;
	size_t len;
	FILE *out = cqs_must(open_memstream(&raw, &len));

	put_function(out, frame);
	if (frame->line.value)
		fprintf(out, " %s:%s", basename(frame->file ?: ""), cqs_frame_position(frame).text);
	fclose(out);
	text = cqs_printable(raw);
	free(raw);
	return text;
}

char *cqs_frames_line(const struct cqs_stack *stack, size_t at)
{
	size_t depth = cqs_stack_depth(stack);

	if (at < depth)
		return cqs_frame_text(cqs_stack_frame(stack, at));
	if (at == depth && stack->truncated)
		return cqs_format("(truncated)");
	return at ? NULL : cqs_format("(no chain was kept)");
}

void cqs_frames_print(int indent, const struct cqs_stack *stack)
{
	char *line;

	for (size_t at = 0; (line = cqs_frames_line(stack, at)); at++) {
		printf("%*s%s\n", indent, "", line);
		free(line);
	}
}

const char *cqs_frames_poster(const struct cqs_stack *stack)
{
	const struct cqs_frame *frame;

	for (size_t at = 0; (frame = cqs_stack_frame(stack, at)); at++) {
		if (!frame->inlined)
			return frame->function;
	}
	return "-";
}
