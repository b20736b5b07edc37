/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CQS_PPROF_H
#define CQS_PPROF_H

#include "util/json.h"

/* Writes a document of chains (see output/chains.h) to stdout, as a gzipped profile. */
void cqs_pprof_print(const json_t *model);

#endif
