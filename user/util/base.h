/* SPDX-License-Identifier: GPL-2.0 */
/* The kernel's short names, and allocations that cannot fail. */
#ifndef CQS_BASE_H
#define CQS_BASE_H

#include <linux/types.h>
#include <stdbool.h>
#include <stddef.h>
#include <sys/param.h>

#include "util/must.h"

typedef __u8 u8;
typedef __u16 u16;
typedef __u32 u32;
typedef __u64 u64;
typedef __s64 s64;

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#define __printf(string, first) __attribute__((format(printf, string, first)))
#define fallthrough __attribute__((__fallthrough__))
#define __noreturn __attribute__((noreturn))

#define NSEC_PER_MSEC 1000000ULL
#define NSEC_PER_SEC 1000000000ULL

enum {
	CQS_EXIT_FAILED = 1,
	CQS_EXIT_USAGE = 2,
};

/* What cqs_die() exits with. */
extern int cqs_failure_status;

/* Each writes to stderr. The first line gives the cause, and any further lines the way out. */
__printf(1, 2) void cqs_warn(const char *format, ...);
__printf(1, 2) __noreturn void cqs_die(const char *format, ...);
__printf(1, 2) __noreturn void cqs_die_usage(const char *format, ...);

__printf(1, 2) char *cqs_format(const char *format, ...);

/* A copy of @text that is safe on a terminal: \xNN stands for all but printable characters. */
char *cqs_printable(const char *text);

/* Dies if any output was lost. */
void cqs_flush(void);

#endif
