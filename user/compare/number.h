/* SPDX-License-Identifier: GPL-2.0 */
/* A number as people and spreadsheets write it: 1234.5, 1,234.5, 1.234,5, 1.2e3, 1.2k or 12 ms. */
#ifndef CQS_NUMBER_H
#define CQS_NUMBER_H

#include "util/base.h"

enum cqs_notation {
	CQS_DECIMAL_POINT,
	CQS_DECIMAL_COMMA,
};

struct cqs_number {
	double value;
	const char *unit; /* "" for none, CQS_UNIT_NS for any time, or else the end of the text */
};

/* False unless all of @text is a number in that notation. */
bool cqs_number_parse(const char *text, enum cqs_notation notation, struct cqs_number *number);

#endif
