/* SPDX-License-Identifier: GPL-2.0 */
/* The pages that top shows in place of its table. Each is text, which the caller frees. */
#ifndef CQS_PAGES_H
#define CQS_PAGES_H

#include "top/rows.h"

#define CQS_TOP_HELP                                                             \
	"Keys:\n"                                                                \
	"  Up Down, k j     Choose a row; also PgUp, PgDn, Home and End\n"       \
	"  Enter, c         The row's pending requests and call chains\n"        \
	"  Left Right, < >  Sort by another column\n"                            \
	"  r                Reverse the order\n"                                 \
	"  Tab              Owners with their QPs, owners alone, or QPs alone\n" \
	"  a                All QPs with their addresses, and their CQs\n"       \
	"  i                All incidents in full, the latest first\n"           \
	"  Space, p         Pause, or go on\n"                                   \
	"  ?, h             Help\n"                                              \
	"  q                Back to the table, as is Esc; from there, quit\n"    \
	"\n"                                                                     \
	"Columns:\n"                                                             \
	"  POST/s DONE/s    Work requests posted, and completed successfully\n"  \
	"  FAILED FLUSHED   Completions, since the last 'cqscope reset'\n"       \
	"  PENDING OLDEST   Requests in flight, without the idle receives\n"     \
	"  P50 ... MAX      From post to completion, in the last interval\n"     \
	"  ! after a name   A QP has no receives left, and its peer waits"

char *cqs_page_chains(const struct cqs_top_sample *sample, const struct cqs_row *row);
char *cqs_page_incidents(const struct cqs_top_sample *sample);
char *cqs_page_qps(const struct cqs_top_sample *sample);

#endif
