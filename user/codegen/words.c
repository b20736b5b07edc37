// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "codegen/words.h"

#define SPACE " \t"
#define ENDS_COMMAND ";&|<>\r\n"

void cqs_words_add(struct cqs_words *words, const char *word)
{
	cqs_push(*words, cqs_must(strdup(word)));
}

static const char *read_word(const char *line, char *word)
{
	char quote = 0;

	for (; *line && (quote || !strchr(SPACE ENDS_COMMAND, *line)); line++) {
		if (*line == quote)
			quote = 0;
		else if (!quote && (*line == '"' || *line == '\''))
			quote = *line;
		else if (*line == '\\' && line[1] &&
			 (!quote || (quote == '"' && strchr("\"\\$`", line[1]))))
			*word++ = *++line;
		else
			*word++ = *line;
	}
	*word = '\0';
	return line;
}

struct cqs_words cqs_words_split(const char *line)
{
	char *word = cqs_must(malloc(strlen(line) + 1));
	struct cqs_words words = {};

	while (*(line += strspn(line, SPACE)) && !strchr(ENDS_COMMAND, *line)) {
		line = read_word(line, word);
		cqs_words_add(&words, word);
	}
	free(word);
	return words;
}

void cqs_words_free(struct cqs_words *words)
{
	cqs_each(word, *words)
		free(*word);
	free(words->at);
	*words = (struct cqs_words){};
}
