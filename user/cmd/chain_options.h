/* SPDX-License-Identifier: GPL-2.0 */
/* The options that choose among chains, and say how to print them. */
#ifndef CQS_CHAIN_OPTIONS_H
#define CQS_CHAIN_OPTIONS_H

#include <argp.h>

#include "model/recording.h"

/* Child parsers: --format and --min-share; and those with --owner, --device and --source. */
extern const struct argp cqs_chains_format_argp;
extern const struct argp cqs_chains_argp;

/* The recorder's chains or the profile's, less those that the filters leave out. */
struct cqs_chains *cqs_chains_choose(struct cqs_recording *recording);

/* Name their frames first. As JSON it prints @document, which holds @chains. */
void cqs_chains_show(const struct cqs_chains *chains, const struct cqs_type *type,
		     const void *document);

#endif
