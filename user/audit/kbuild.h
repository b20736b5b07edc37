/* SPDX-License-Identifier: GPL-2.0 */
/* The files in which Kbuild saves each object's command: .NAME.o.cmd. */
#ifndef CQS_KBUILD_H
#define CQS_KBUILD_H

#include "audit/argv.h"

/* Empty if @path holds no command. */
struct cqs_argv cqs_kbuild_command(const char *path);

/* Where that command ran, which Kbuild does not save; to be freed. NULL if nothing tells. */
char *cqs_kbuild_directory(const char *path);

#endif
