// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "output/frames.h"

char *cqs_frame_text(const json_t *frame)
{
	return cqs_format("%s+%#llx [%s]", cqs_string(frame, "function"),
			  cqs_number(frame, "offset"), cqs_string(frame, "module"));
}

void cqs_frames_print(int indent, const json_t *holder)
{
	const json_t *frames = json_object_get(holder, "frames"), *frame;

	cqs_for_each(frame, frames) {
		char *text = cqs_frame_text(frame);

		printf("%*s%s\n", indent, "", text);
		free(text);
	}
	if (cqs_flag(holder, "truncated"))
		printf("%*s(truncated)\n", indent, "");
	if (!json_array_size(frames))
		printf("%*s(no chain was kept)\n", indent, "");
}
