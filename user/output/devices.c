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

void cqs_devices_print(const struct cqs_status *status)
{
	char *names = cqs_devices_text(status, true);

	printf("Watching %s.\n", *names ? names : "no device");
	free(names);
}
