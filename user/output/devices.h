/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CQS_DEVICES_H
#define CQS_DEVICES_H

#include "model/stat.h"

#define CQS_NOT_WATCHING "No device is being watched: 'cqscope watch' starts recording."

/* The names of the devices of @status, or only of the watched ones; "" if there are none. */
char *cqs_devices_text(const struct cqs_status *status, bool only_watched);

/* What to do about records that found no room, such as "raise the module parameter ...". */
struct cqs_room_advice {
	char text[128];
};

struct cqs_room_advice cqs_room_advice(const struct cqs_status *status, const char *parameter);

/* Says which are watched. */
void cqs_devices_print(const struct cqs_status *status);

#endif
