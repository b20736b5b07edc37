// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "output/devices.h"

char *cqs_devices_text(const json_t *status, bool only_watched)
{
	const char *gap = "";
	const json_t *device;
	size_t len;
	char *text;
	FILE *out = cqs_must(open_memstream(&text, &len));

	cqs_for_each(device, json_object_get(status, "devices")) {
		if (cqs_flag(device, "watched") || !only_watched) {
			fprintf(out, "%s%s", gap, cqs_string(device, "device"));
			gap = ", ";
		}
	}
	fclose(out);
	return text;
}

void cqs_devices_print(const json_t *status)
{
	char *names = cqs_devices_text(status, true);

	printf("Watching %s.\n", *names ? names : "no device");
	free(names);
}
