/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CQS_TEXT_H
#define CQS_TEXT_H

#include <linux/kernel.h>
#include <linux/string_helpers.h>

#include "compat.h"

/* Room for a device's or a module's name, were every byte escaped. */
#define CQS_NAME_LEN (4 * 64)

#define CQS_ESCAPES (ESCAPE_HEX | ESCAPE_NAP)

/* Names can hold any bytes. What leaves the module is printable ASCII, with \xNN for the rest. */
static inline void cqs_text_escape(char *text, size_t size, const char *name)
{
	size_t len = string_escape_str(name, text, size, CQS_ESCAPES, NULL);

	text[min(len, size - 1)] = '\0';
}

#endif
