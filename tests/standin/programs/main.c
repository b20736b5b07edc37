// SPDX-License-Identifier: GPL-2.0
/* scenes SCENE [ARGUMENT...]. It is also built as a library, for loader.c. */
#include "rig.h"

extern const struct scene __start_scenes[], __stop_scenes[];

int play(char **args)
{
	for (const struct scene *scene = __start_scenes; scene < __stop_scenes; scene++) {
		if (args[0] && !strcmp(args[0], scene->name)) {
			scene->play(args + 1);
			return 0;
		}
	}
	fprintf(stderr, "there is no such scene\n");
	return 64;
}

int main(int argc, char **argv)
{
	return play(argv + 1);
}
