// SPDX-License-Identifier: GPL-2.0
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>

#include "kernel/sysfs.h"

u64 cqs_sysfs_refusals(const char *device)
{
	/* As rxe, and as mlx5 and bnxt_re, name that counter. */
	char *pattern = cqs_format(
		"/sys/class/infiniband/%s/ports/*/hw_counters/{send_rnr_err,out_of_buffer}",
		device);
	glob_t found = {};
	u64 sum = 0;

	glob(pattern, GLOB_BRACE, NULL, &found);
	for (size_t i = 0; i < found.gl_pathc; i++) {
		FILE *file = fopen(found.gl_pathv[i], "re");
		char text[32];

		if (file && fgets(text, sizeof(text), file))
			sum += strtoull(text, NULL, 10);
		if (file)
			fclose(file);
	}
	globfree(&found);
	free(pattern);
	return sum;
}
