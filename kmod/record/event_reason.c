// SPDX-License-Identifier: GPL-2.0
/* Why a connection was rejected. Of a peer's private data, only a known status code is kept. */
#include "record/event_reason.h"

#define NVME_PORT 4420
#define SRP_LOGIN_REJ 0xc2
#define SRP_FIRST_REASON 0x00010000

/* By their numbers in the InfiniBand specification. Those for RD and alternate paths are left out. */
static const char *const cm_reasons[] = {
	[1] = "no QP is available",
	[3] = "it is out of resources",
	[4] = "it had given up waiting",
	[5] = "the request is not supported",
	[6] = "the connection's id is not known",
	[7] = "the connection's ids do not match",
	[8] = "nobody listens on that port",
	[9] = "the transport type is not supported",
	[10] = "the QP still belongs to a stale connection",
	[12] = "the GID is invalid",
	[13] = "the LID is invalid",
	[14] = "the service level is invalid",
	[15] = "the traffic class is invalid",
	[16] = "the hop limit is invalid",
	[17] = "the packet rate is invalid",
	[24] = "it redirects to another port and connection manager",
	[25] = "it redirects to another port",
	[26] = "the path MTU is not supported",
	[27] = "it has too few responder resources for RDMA reads",
	[28] = "the consumer refused it",
	[29] = "the RNR retry count is invalid",
	[30] = "the connection's id is already in use",
	[31] = "the version of the connection manager is not supported",
	[32] = "the flow label is invalid",
	[35] = "a vendor's option is not supported",
};

static const char *const nvme_statuses[] = {
	[1] = "NVMe: the private data has the wrong length",
	[2] = "NVMe: the format of the private data is not supported",
	[3] = "NVMe: the queue id is invalid",
	[4] = "NVMe: the host's send queue size is invalid",
	[5] = "NVMe: the host's receive queue size is invalid",
	[6] = "NVMe: the target is out of resources",
	[7] = "NVMe: the inbound RDMA read depth is invalid",
	[8] = "NVMe: the outbound RDMA read depth is invalid",
	[9] = "NVMe: the controller id is invalid",
};

static const char *const srp_reasons[] = {
	"SRP: the target cannot set up the channel",
	"SRP: the target is out of resources, or is not enabled",
	"SRP: the initiator asked for too long an information unit",
	"SRP: the target cannot associate the channel with that initiator and target port",
	"SRP: the descriptor format is not supported",
	"SRP: the target does not support several channels",
	"SRP: the channel limit is reached, or the initiator has no ACL",
};

#define LOOK_UP(table, index) ((index) < ARRAY_SIZE(table) ? (table)[index] : NULL)

/* Its reject has no mark of its own: four bytes, most of them zero. */
static bool speaks_nvme(const struct cqs_event *event)
{
	const struct cqs_endpoints *ends = &event->ends;

	return !strcmp(event->owner, "nvme_rdma") || !strcmp(event->owner, "nvmet_rdma") ||
	       (ends->side == CQS_CM_SIDE_PASSIVE ? ends->local : ends->remote).port == NVME_PORT;
}

/* @event already has its owner and its ends. @data is untrusted. */
void cqs_event_add_reject_data(struct cqs_event *event, const u8 *data, size_t len)
{
	if (!data)
		return;
	if (len >= 8 && data[0] == SRP_LOGIN_REJ) {
		u32 reason = (u32)data[4] << 24 | data[5] << 16 | data[6] << 8 | data[7];

		if (LOOK_UP(srp_reasons, reason - SRP_FIRST_REASON))
			cqs_event_add(event, CQS_NUMBER_SRP_REASON, reason, 0);
	} else if (len >= 4 && !data[0] && !data[1] && speaks_nvme(event)) {
		u32 status = data[2] | data[3] << 8;

		if (LOOK_UP(nvme_statuses, status))
			cqs_event_add(event, CQS_NUMBER_NVME_STATUS, status, 0);
	}
}

/* The most exact reason that @event has, or NULL. */
const char *cqs_event_reason(const struct cqs_event *event)
{
	const char *reason = NULL;

	for (unsigned int i = 0; i < cqs_event_nr_numbers(event); i++) {
		u64 value = event->numbers.value[i];

		if (event->numbers.name[i] == CQS_NUMBER_NVME_STATUS)
			return LOOK_UP(nvme_statuses, value);
		if (event->numbers.name[i] == CQS_NUMBER_SRP_REASON)
			return LOOK_UP(srp_reasons, value - SRP_FIRST_REASON);
		if (event->numbers.name[i] == CQS_NUMBER_REASON)
			reason = LOOK_UP(cm_reasons, value);
	}
	return reason;
}
