// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "audit/argv.h"

#define SPACE " \t"
#define ENDS_COMMAND ";&|\r\n"
#define REDIRECTS "<>"

void cqs_argv_add(struct cqs_argv *argv, const char *argument)
{
	cqs_push(*argv, cqs_must(strdup(argument)));
}

bool cqs_argv_has(const struct cqs_argv *argv, const char *argument)
{
	cqs_each(each, *argv) {
		if (!strcmp(*each, argument))
			return true;
	}
	return false;
}

static const char *read_word(const char *line, char *word)
{
	char quote = 0;

	for (; *line && (quote || !strchr(SPACE ENDS_COMMAND REDIRECTS, *line)); line++) {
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

struct cqs_argv cqs_argv_take(const char **line)
{
	const char *at = *line;
	char *word = cqs_must(malloc(strlen(at) + 1));
	struct cqs_argv argv = {};

	while (*(at += strspn(at, SPACE)) && !strchr(ENDS_COMMAND, *at)) {
		const char *sign = at + strspn(at, "0123456789");
		bool redirects = strspn(sign, REDIRECTS);

		at = read_word(redirects ? sign + strspn(sign, REDIRECTS "&" SPACE) : at, word);
		if (!redirects)
			cqs_argv_add(&argv, word);
	}
	*line = at + strspn(at, ENDS_COMMAND);
	free(word);
	return argv;
}

void cqs_argv_free(struct cqs_argv *argv)
{
	cqs_each(argument, *argv)
		free(*argument);
	free(argv->at);
	*argv = (struct cqs_argv){};
}

char *cqs_path_from(const char *directory, const char *path)
{
	return *path == '/' ? cqs_format("%s", path) : cqs_format("%s/%s", directory, path);
}
