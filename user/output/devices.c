// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>
#include <stdlib.h>

#include "output/devices.h"

char *cqs_devices_text(const struct cqs_status *status, bool only_watched)
{
	const char *gap = "";
	size_t len;
	char *text;
	FILE *out = cqs_must(open_memstream(&text, &len));

	cqs_list_for_each(device, &status->devices) {
		if (device->watched || !only_watched) {
			fprintf(out, "%s%s", gap, device->name);
			gap = ", ";
		}
	}
	fclose(out);
	return text;
}

struct cqs_room_advice cqs_room_advice(const struct cqs_status *status, const char *parameter)
{
	struct cqs_room_advice advice = { "a process under 'run' keeps only so many" };

	if (!status->processes.nr || cqs_is_watching(status))
		snprintf(advice.text, sizeof(advice.text), "%sraise the module parameter %s",
			 status->processes.nr ? "if they are the kernel's, " : "", parameter);
	return advice;
}

void cqs_devices_print(const struct cqs_status *status)
{
	char *names = cqs_devices_text(status, true);

	printf("Watching %s.\n", *names ? names : "no device");
	free(names);
}
