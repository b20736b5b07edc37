// SPDX-License-Identifier: GPL-2.0
/* time-naming CAPTURE DEBUG-DIR: the CPU time for the first chain, and then for all. */
#include <stdlib.h>
#include <time.h>

#include "capture/capture.h"
#include "symbols/locate.h"
#include "symbols/symbols.h"

static void time_naming(const char *what, json_t *model)
{
	clock_t start = clock();

	cqs_symbols_expand(model, "");
	printf("{\"what\": \"symbols: %s\", \"value\": %.1f, \"unit\": \"ms\"}\n", what,
	       1000.0 * (double)(clock() - start) / CLOCKS_PER_SEC);
}

int main(int argc, char **argv)
{
	const json_t *chain, *frame;
	size_t nr = 0, named = 0;
	json_t *chains;
	char *what;

	if (argc != 3)
		cqs_die_usage("give a capture and a folder of debug files");
	chains = json_object_get(json_object_get(cqs_capture_read(argv[1]), "chains"), "chains");
	what = cqs_format("name %zu chains", json_array_size(chains));
	cqs_locate_add(argv[2]);
	time_naming("read a module and name one chain", json_deep_copy(json_array_get(chains, 0)));
	time_naming(what, chains);
	free(what);

	cqs_for_each(chain, chains) {
		cqs_for_each(frame, json_object_get(chain, "frames")) {
			nr++;
			named += cqs_number(frame, "line") > 0;
		}
	}
	if (named <= nr / 100 * 99)
		cqs_die("only %zu of %zu frames got a line, so the time means nothing", named, nr);
	return 0;
}
