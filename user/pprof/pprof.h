/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CQS_PPROF_H
#define CQS_PPROF_H

#include "model/chain.h"

/* Writes @chains to stdout, as a gzipped profile. */
void cqs_pprof_print(const struct cqs_chains *chains);

#endif
