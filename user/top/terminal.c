// SPDX-License-Identifier: GPL-2.0
#include <signal.h>
#include <stdlib.h>
#include <term.h>
#include <unistd.h>
#include <wchar.h>

#include "top/terminal.h"

#define WAY_OUT "for a script or a log: 'cqscope top --json' or 'cqscope stat --interval 1s'"
#define ESCAPE_DELAY_MS 100

static FILE *real_stderr;
static char *messages;
static size_t messages_len;

void cqs_terminal_check(void)
{
	int found;

	if (!isatty(STDIN_FILENO) || !isatty(STDOUT_FILENO))
		cqs_die("top needs a terminal; over ssh, 'ssh -t' gives one\n" WAY_OUT);
	if (setupterm(NULL, STDOUT_FILENO, &found) != OK || !cursor_address)
		cqs_die("a terminal of type '%s' cannot show a full screen: try TERM=xterm\n" WAY_OUT,
			getenv("TERM") ?: "");
	del_curterm(cur_term);
}

const char *cqs_terminal_messages(void)
{
	fflush(stderr);
	return messages;
}

static void give_back(void)
{
	endwin();
	fputs(cqs_terminal_messages(), real_stderr);
	stderr = real_stderr;
}

void cqs_terminal_open(void)
{
	const char *no_colour = getenv("NO_COLOR");
	bool wants_colour = !no_colour || !*no_colour;
	struct sigaction on_term;

	/* Ctrl-\ must not leave the terminal raw either. */
	sigaction(SIGTERM, NULL, &on_term);
	sigaction(SIGQUIT, &on_term, NULL);

	initscr();
	real_stderr = stderr;
	stderr = cqs_must(open_memstream(&messages, &messages_len));
	atexit(give_back);
	cbreak();
	noecho();
	curs_set(0);
	keypad(stdscr, true);
	nodelay(stdscr, true);
	set_escdelay(ESCAPE_DELAY_MS);
	if (wants_colour && start_color() == OK && use_default_colors() == OK) {
		init_pair(PAIR_NUMBER(CQS_STYLE_ALARM), COLOR_RED, -1);
		init_pair(PAIR_NUMBER(CQS_STYLE_HEADING), COLOR_CYAN, -1);
	}
}

int cqs_terminal_key(void)
{
	int key = getch();

	/* Under nohup no signal says so. */
	if (key == ERR && !isatty(STDIN_FILENO))
		cqs_die("the terminal has gone");
	return key;
}

void cqs_terminal_put(int y, int x, int width, attr_t style, const char *text)
{
	char *printable = cqs_printable(text);
	const char *rest = printable;
	wchar_t character;
	int len;

	width = MIN(width, COLS - x);
	attrset(style);
	if (move(y, x) == ERR)
		width = 0;
	while ((len = mbtowc(&character, rest, MB_CUR_MAX)) > 0 && wcwidth(character) <= width &&
	       width > 0) {
		addnstr(rest, len);
		rest += len;
		width -= wcwidth(character);
	}
	while (width-- > 0)
		addch(' ');
	free(printable);
}
