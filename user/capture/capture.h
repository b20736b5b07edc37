/* SPDX-License-Identifier: GPL-2.0 */
/* A capture: all that the module has recorded, as one document. See Documentation/chains.md. */
#ifndef CQS_CAPTURE_H
#define CQS_CAPTURE_H

#include "util/json.h"

#define CQS_CAPTURE_FORMAT "cqscope capture"

/* It rises only if an older reader would misread a file: keys may be added without that. */
#define CQS_CAPTURE_VERSION 1

#define CQS_MAX_CAPTURE_SIZE (256 << 20)

/* From the module. Its frames are as the kernel names them. */
json_t *cqs_capture_take(void);

/* "-" is stdin. Dies with the cause unless all is well; its strings are then safe to print. */
json_t *cqs_capture_read(const char *path);

void cqs_capture_write(const json_t *capture, const char *path);

#endif
