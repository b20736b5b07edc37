// SPDX-License-Identifier: GPL-2.0
#include "model/hint.h"

const struct cqs_type cqs_hint_type =
	CQS_TYPE(cqs_hint, CQS_VALUE(cqs_hint, module, "module", CQS_A_MODULE, CQS_OPTIONAL),
		 CQS_VALUE(cqs_hint, gone, "gone", CQS_A_GONE, CQS_IF_TRUE),
		 CQS_VALUE(cqs_hint, file, "file", CQS_A_FILE),
		 CQS_VALUE(cqs_hint, line, "line", CQS_A_LINE),
		 CQS_VALUE(cqs_hint, function, "function", CQS_A_FUNCTION),
		 CQS_VALUE(cqs_hint, condition, "condition", CQS_A_CONDITION, CQS_OPTIONAL),
		 CQS_VALUE(cqs_hint, expected, "expected", CQS_A_EXPECTED),
		 CQS_VALUE(cqs_hint, right, "right", CQS_A_RIGHT),
		 CQS_VALUE(cqs_hint, wrong, "wrong", CQS_A_WRONG));

const struct cqs_type cqs_hints_type =
	CQS_TYPE(cqs_hints, CQS_VALUE(cqs_hints, counting, "counting", CQS_A_COUNTING),
		 CQS_LIST(cqs_hints, sites, "hints", 0, cqs_hint, CQS_OPTIONAL));
