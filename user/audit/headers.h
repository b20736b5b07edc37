/* SPDX-License-Identifier: GPL-2.0 */
/* The headers that a file includes, and which of them are its own. */
#ifndef CQS_HEADERS_H
#define CQS_HEADERS_H

#include "audit/argv.h"

struct cqs_headers {
	struct cqs_argv system, others; /* by absolute paths, as the compiler came to them */
};

/* From what the preprocessor wrote when it ran in @directory, which is absolute. */
struct cqs_headers cqs_headers_entered(const char *output, const char *directory);
void cqs_headers_free(struct cqs_headers *headers);

/* Whether @header is neither the kernel's nor an installed library's. Both paths are resolved. */
bool cqs_header_is_own(const char *header, const char *source);

#endif
