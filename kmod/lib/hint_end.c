// SPDX-License-Identifier: GPL-2.0
/* Linked last, to mark where the sites end. */
#include "lib/hint.h"

struct cqs_hint cqs_hints_end[1] __cqs_hint;
