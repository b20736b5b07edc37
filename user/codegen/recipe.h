/* SPDX-License-Identifier: GPL-2.0 */
/* The command that compiles one source file. */
#ifndef CQS_RECIPE_H
#define CQS_RECIPE_H

#include "codegen/words.h"

struct cqs_recipe {
	struct cqs_words words;
	size_t source_at; /* the word that names the file */
	char *directory; /* where it runs */
	char *origin; /* the file that it came from; NULL if from the user */
};

/* What the user said about it. Any may be NULL. */
struct cqs_recipe_clues {
	char *const *command;
	const char *build; /* a .cmd file, a compile_commands.json, or a folder with either */
	const char *directory;
};

/* Dies with the cause if there is none. */
struct cqs_recipe cqs_recipe_find(const char *source, const struct cqs_recipe_clues *clues);
void cqs_recipe_free(struct cqs_recipe *recipe);

#endif
