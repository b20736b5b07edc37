/* SPDX-License-Identifier: GPL-2.0 */
/* What the running kernel says of itself. */
#ifndef CQS_MACHINE_H
#define CQS_MACHINE_H

#include <linux/capability.h>

#include "util/base.h"

const char *cqs_machine_release(void);

/* The first line of a small file, without its newline; NULL if it cannot be read. */
char *cqs_machine_line(const char *path);

/* The name of a process, made printable; NULL if there is none. */
char *cqs_machine_program(u64 pid);

/* The process that has this thread; @thread itself if that has gone. */
u64 cqs_machine_process_of(u64 thread);

/* Whether this process has @capability in the initial user namespace. */
bool cqs_machine_grants(int capability);

/* A sealed kernel loads no more modules. */
bool cqs_machine_is_sealed(void);
bool cqs_machine_is_locked_down(void);
bool cqs_machine_has_secure_boot(void);

#endif
