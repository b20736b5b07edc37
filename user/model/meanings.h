/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CQS_MEANINGS_H
#define CQS_MEANINGS_H

/*
 * What a completion's status or an asynchronous event means, and where to look. The text is static,
 * and never NULL. @driver and @opcode are NULL or empty if they are not known.
 */
const char *cqs_status_meaning(const char *driver, const char *status, const char *opcode);
const char *cqs_event_meaning(const char *driver, const char *event);

#endif
