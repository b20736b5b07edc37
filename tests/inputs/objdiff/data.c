// SPDX-License-Identifier: GPL-2.0
/* For codediff, on any machine. Each of these macros changes one thing, and no instruction. */
#ifndef HANDLER
#define HANDLER one
#endif
#ifndef LIMIT
#define LIMIT 8
#endif
#ifndef NAME
#define NAME "a"
#endif
#ifndef LINKAGE
#define LINKAGE
#endif
#ifndef PLACE
#define PLACE ".init.text"
#endif
#ifndef EXPORT
#define EXPORT "one"
#endif
#ifndef ROOM
#define ROOM 16
#endif

#ifdef NOISE
const char *noise[] = { "moves", "what", "follows" };
char more_noise[3];
#endif

int one(void)
{
	return 1;
}

LINKAGE int two(void)
{
	return 2;
}

__attribute__((section(PLACE))) int start(void)
{
	return 3;
}

const struct {
	long version;
	int (*handle)(void);
} operations = { 1, HANDLER };

int limit = LIMIT;
const char *names[] = { NAME, "z" };
char buffer[ROOM];

asm(".pushsection exports, \"a\"\n.quad " EXPORT "\n.popsection");
