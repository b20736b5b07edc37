/* SPDX-License-Identifier: GPL-2.0 */
/* The devices that the process has opened. Their records are never dropped. */
#ifndef CQS_PRELOAD_DEVICE_H
#define CQS_PRELOAD_DEVICE_H

#include <infiniband/verbs.h>

#include "segment/layout.h"

struct cqs_device {
	char name[CQS_EVENT_DEVICE_LEN];
	char driver[16];
	char sysfs[IBV_SYSFS_PATH_MAX];
	u8 number; /* also the tag of its chains */
	bool is_iwarp;
	bool survives_general_err;
	bool misnames_receives; /* its extended CQs can give a receive the opcode of a send */
	u32 quirks; /* for a struct cqs_cause */

	/* Protected by the control lock */
	u32 nr_contexts;
	bool is_inherited;
	struct cqs_shared_device *shared;
};

/* The tag of the chains that post nothing. */
#define CQS_TAG_CONTROL CQS_MAX_DEVICES

/* Fills in all that does not change. @code is any function of its provider. With no lock held. */
void cqs_device_describe(struct cqs_device *device, const struct ibv_device *ib, const void *code);

/* These need the control lock. The first returns NULL if there are too many. */
struct cqs_device *cqs_device_get(const struct cqs_device *like);
bool cqs_device_share(struct cqs_device *device);
void cqs_devices_after_fork(void);

/* As the module writes them: an IP address, a GID or "lid 5". @local stays if it is not known. */
void cqs_device_name_path(const struct cqs_device *device, u8 port, const struct ibv_ah_attr *path,
			  struct cqs_shared_connection *connection);

#endif
