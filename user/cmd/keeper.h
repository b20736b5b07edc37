/* SPDX-License-Identifier: GPL-2.0 */
/* 'watch --save': keeps a capture of each new failure. */
#ifndef CQS_KEEPER_H
#define CQS_KEEPER_H

/* Makes @folder if need be, or dies with the cause. */
void cqs_keeper_prepare(const char *folder);

/* Returns when it is interrupted. */
void cqs_keeper_run(const char *folder);

#endif
