// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "audit/argv.h"

#define SPACE " \t"
#define ENDS_COMMAND ";&|<>\r\n"

void cqs_argv_add(struct cqs_argv *argv, const char *word)
{
	cqs_push(*argv, cqs_must(strdup(word)));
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

struct cqs_argv cqs_argv_split(const char *line)
{
	char *word = cqs_must(malloc(strlen(line) + 1));
	struct cqs_argv argv = {};

	while (*(line += strspn(line, SPACE)) && !strchr(ENDS_COMMAND, *line)) {
		line = read_word(line, word);
		cqs_argv_add(&argv, word);
	}
	free(word);
	return argv;
}

void cqs_argv_free(struct cqs_argv *argv)
{
	cqs_each(word, *argv)
		free(*word);
	free(argv->at);
	*argv = (struct cqs_argv){};
}
