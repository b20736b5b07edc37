/* SPDX-License-Identifier: GPL-2.0 */
/* The words of a command. */
#ifndef CQS_WORDS_H
#define CQS_WORDS_H

#include "codegen/vector.h"

struct cqs_words {
	char **at;
	size_t nr;
};

void cqs_words_add(struct cqs_words *words, const char *word);

/* Of the first command in a line for the shell, unquoted. Nothing is expanded or run. */
struct cqs_words cqs_words_split(const char *line);
void cqs_words_free(struct cqs_words *words);

#endif
