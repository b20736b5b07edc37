// SPDX-License-Identifier: GPL-2.0
/* Keys, in a login and in a text request, with from 1 to 256 bytes of room for the answers. */
#include "fuzz.h"

static void check_answers(const struct cqs_pairs *answers, bool accepted)
{
	require(answers->len <= answers->size);
	require(!accepted || !answers->overflowed);
	check_pairs(answers->text, answers->len);
}

int LLVMFuzzerTestOneInput(const u8 *bytes, size_t size)
{
	struct input input = { bytes, size };
	struct cqs_pairs answers;
	struct cqs_keys keys;
	const char *text;
	u8 room;

	take(&input, &room, sizeof(room));
	text = (const char *)input.bytes;
	answers = (struct cqs_pairs){ .text = malloc(room + 1), .size = room + 1 };
	require(answers.text);
	check_answers(&answers,
		      cqs_keys_answer_text(text, input.size, TARGET, "192.0.2.1:3260", &answers));

	answers.len = 0;
	answers.overflowed = false;
	cqs_keys_init(&keys);
	check_answers(&answers, cqs_keys_hear(&keys, text, input.size, &answers));
	require(memchr(keys.target, '\0', sizeof(keys.target)));
	free(answers.text);
	return 0;
}
