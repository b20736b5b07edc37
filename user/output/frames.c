// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "output/frames.h"

struct cqs_position cqs_frame_position(const json_t *frame)
{
	u64 line = cqs_number(frame, "line"), column = cqs_number(frame, "column");
	u64 instance = cqs_number(frame, "instance");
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

static void put_function(FILE *out, const json_t *frame)
{
	const char *symbol = cqs_string(frame, "symbol"), *module = cqs_string(frame, "module");

	fputs(cqs_string(frame, "function"), out);
	if (cqs_flag(frame, "inlined")) {
		fputs(" (inlined)", out);
		return;
	}
	if (*symbol)
		fprintf(out, " (%s+%#llx)", symbol, cqs_number(frame, "offset"));
	else if (cqs_number(frame, "offset"))
		fprintf(out, "+%#llx", cqs_number(frame, "offset"));
	if (*module && *module != '[' && strcmp(module, "vmlinux") != 0)
		fprintf(out, " [%s%s]", module, cqs_flag(frame, "gone") ? ", unloaded" : "");
}

char *cqs_frame_text(const json_t *frame)
{
	char *raw, *text;
	size_t len;
	FILE *out = cqs_must(open_memstream(&raw, &len));

	put_function(out, frame);
	if (cqs_number(frame, "line"))
		fprintf(out, " %s:%s", basename(cqs_string(frame, "file")),
			cqs_frame_position(frame).text);
	fclose(out);
	text = cqs_printable(raw);
	free(raw);
	return text;
}

json_t *cqs_frames_lines(const json_t *holder)
{
	json_t *lines = json_array();
	const json_t *frame;

	cqs_for_each(frame, json_object_get(holder, "frames")) {
		char *text = cqs_frame_text(frame);

		json_array_append_new(lines, json_string_nocheck(text));
		free(text);
	}
	if (cqs_flag(holder, "truncated"))
		json_array_append_new(lines, json_string("(truncated)"));
	if (!json_array_size(lines))
		json_array_append_new(lines, json_string("(no chain was kept)"));
	return lines;
}

void cqs_frames_print(int indent, const json_t *holder)
{
	json_t *lines = cqs_frames_lines(holder), *line;

	cqs_for_each(line, lines)
		printf("%*s%s\n", indent, "", json_string_value(line));
	json_decref(lines);
}

const char *cqs_frames_poster(const json_t *request)
{
	const json_t *frame;

	cqs_for_each(frame, json_object_get(request, "frames")) {
		if (!cqs_flag(frame, "inlined"))
			return cqs_string(frame, "function");
	}
	return "-";
}
