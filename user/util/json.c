// SPDX-License-Identifier: GPL-2.0
#include "util/json.h"

#define PRECISION JSON_REAL_PRECISION(10)

void cqs_json_print(const json_t *document)
{
	json_dumpf(document, stdout, JSON_INDENT(2) | PRECISION | JSON_ENSURE_ASCII);
	putchar('\n');
	cqs_flush();
}
