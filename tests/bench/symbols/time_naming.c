// SPDX-License-Identifier: GPL-2.0
/* time-naming CAPTURE DEBUG-DIR: the CPU time for the first chain, and then for all. */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "capture/capture.h"
#include "symbols/locate.h"
#include "symbols/symbols.h"

static void time_naming(const char *what, struct cqs_recording *recording,
			const struct cqs_type *type, void *object)
{
	clock_t start = clock();

	cqs_symbols_expand(recording, type, object);
	printf("{\"what\": \"symbols: %s\", \"value\": %.1f, \"unit\": \"ms\"}\n", what,
	       1000.0 * (double)(clock() - start) / CLOCKS_PER_SEC);
}

int main(int argc, char **argv)
{
	struct cqs_recording *recording;
	size_t nr = 0, named = 0;
	struct cqs_chain_list *chains;
	char *what;

	if (argc != 3)
		cqs_die_usage("give a capture and a folder of debug files");
	recording = cqs_capture_read(argv[1]);
	chains = &recording->chains.chains;
	what = cqs_format("name %zu chains", chains->nr);
	cqs_locate_add(argv[2]);
	time_naming("read a module and name one chain", recording, &cqs_chain_type, chains->at);
	time_naming(what, recording, &cqs_chains_type, &recording->chains);
	free(what);

	cqs_list_for_each(chain, chains) {
		cqs_list_for_each(frame, chain->stack.frames) {
			nr++;
			named += (*frame)->line.value > 0;
		}
	}
	if (named <= nr / 100 * 99)
		cqs_die("only %zu of %zu frames got a line, so the time means nothing", named, nr);
	return 0;
}
