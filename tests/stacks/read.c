// SPDX-License-Identifier: GPL-2.0
/*
 * read status DUMP: the store's figures and the sum of its counts.
 * read capture DUMP SAMPLE: that capture, with the chains of the dump and no lines.
 * read damaged DUMP SEED: reads copies with random damage, and prints how many frames they gave.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "capture/capture.h"
#include "preload/stacks/layout.h"
#include "process/chains.h"
#include "symbols/symbols.h"

static u8 copy[CQS_STACKS_SIZE] __attribute__((aligned(128)));

static void print_status(const struct cqs_process_chains *chains)
{
	struct cqs_process_chains_status status = cqs_process_chains_status(chains);
	struct cqs_process_chain_counts counts = cqs_process_chains_counted(chains);
	u64 posts = 0;

	cqs_list_for_each(each, &counts)
		posts += each->count;
	printf("posts=%llu chains=%llu dropped=%llu walked=%llu remembered=%llu verified=%llu ",
	       posts, status.chains, status.dropped, status.walked, status.remembered,
	       status.verified);
	printf("disagreements=%llu lacks_unwinder=%d\n", status.disagreements,
	       status.lacks_unwinder);
}

static void read_chains(struct cqs_recording *recording)
{
	struct cqs_process_chains *chains = cqs_process_chains_open(recording->pool, copy);
	struct cqs_process_chain_counts counts = cqs_process_chains_counted(chains);

	recording->chains.chains.nr = 0;
	cqs_list_for_each(each, &counts) {
		*cqs_list_add(recording->pool, &recording->chains.chains) = (struct cqs_chain){
			.id = cqs_known(each->id),
			.source = "post",
			.owner = cqs_pool_format(recording->pool, "tag%u", each->tag),
			.device = "rxe0",
			.count = each->count,
			.stack = cqs_process_caller(chains, each->id).stack,
		};
	}
}

/* Most of the memory is unused, so the damage is aimed. */
static size_t damage_and_read(void)
{
	static const size_t parts[] = { 0, offsetof(struct cqs_stacks_memory, files),
					offsetof(struct cqs_stacks_memory, store) };
	struct cqs_recording *recording = cqs_recording_new();
	size_t nr_frames = 0;

	copy[parts[random() % ARRAY_SIZE(parts)] + random() % (1 << random() % 13)] = random();
	read_chains(recording);
	recording->kernel.release = "";
	cqs_symbols_expand(recording, &cqs_chains_type, &recording->chains);
	cqs_list_for_each(chain, &recording->chains.chains)
		nr_frames += cqs_stack_depth(&chain->stack);
	cqs_process_caller(cqs_process_chains_open(recording->pool, copy), random());
	cqs_recording_free(recording);
	return nr_frames;
}

int main(int argc, char **argv)
{
	FILE *file = argc > 2 ? fopen(argv[2], "r") : NULL;
	size_t nr_frames = 0;

	if (!file || fread(copy, sizeof(copy), 1, file) != 1)
		cqs_die("give a dump");
	fclose(file);
	if (argc == 3) {
		print_status(cqs_process_chains_open(cqs_pool_new(), copy));
	} else if (!strcmp(argv[1], "capture")) {
		struct cqs_recording *recording = cqs_capture_read(argv[3]);

		read_chains(recording);
		cqs_capture_write(recording, "-");
	} else {
		cqs_symbols_never_advise();
		srandom(atoi(argv[3]));
		for (int i = 0; i < 200; i++)
			nr_frames += damage_and_read();
		printf("%zu\n", nr_frames);
	}
	return 0;
}
