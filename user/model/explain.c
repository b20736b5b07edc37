// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "model/explain.h"

struct meaning {
	const char *name;
	const char *text;
};

static const struct meaning statuses[] = {
	{ "loc_len_err",
	  "A message did not fit. On a receive, the peer sent more than the posted buffer holds; on a send, the length is more than the port allows. Compare the sizes that the two ends agreed on." },
	{ "loc_qp_op_err",
	  "The local device could not carry out the request as it was posted. Look at the poster: the opcode, the number of scatter entries and their keys. Soft-RoCE also reports a link that is down this way." },
	{ "loc_prot_err",
	  "A local buffer is not covered by its lkey. Look at the poster for a wrong key, a length past the region's end, or memory that was unmapped or invalidated too early." },
	{ "mw_bind_err",
	  "A memory registration, binding or invalidation failed. Look for a region that is still valid when it is registered again, or whose key is stale." },
	{ "bad_resp_err",
	  "The peer answered with a packet that does not fit the request. Suspect the peer's device or firmware, or two QPs that send to one." },
	{ "loc_access_err",
	  "The peer's RDMA WRITE with immediate data met a protection error here. Look at the key and the range that this end advertised." },
	{ "rem_inv_req_err",
	  "The peer's device refused the request as invalid: a send longer than its receive buffer, an operation that its QP does not allow, or too many RDMA READs at once. Look at the peer's receive sizes and QP settings." },
	{ "rem_access_err",
	  "The peer's device refused access to its memory: the rkey is wrong or was invalidated, the range lies outside the region, or the region does not allow this operation. Look at how the peer registered the buffer and when it took it back, and at the key and address that the poster used." },
	{ "rem_op_err",
	  "The peer's device could not finish the operation, usually because of a fault in the receive that it had posted. The cause is at the peer: look at its incidents." },
	{ "retry_exc_err",
	  "The peer never acknowledged the request, through all retries. Either packets are lost (the link, the route, the MTU, flow control), or the peer's QP has failed or gone. Check the path first, then the peer's incidents." },
	{ "rnr_retry_exc_err",
	  "The peer had no receive posted, through all RNR retries. Look at the peer's receive queue: its consumer is stalled, has leaked receives, or allows more requests than it has buffers for. 'cqscope pending' on the peer shows it." },
	{ "rem_abort_err", "The peer aborted the operation. Look at the peer's incidents." },
	{ "fatal_err",
	  "The device reported a fatal error. Look at the driver's messages in the kernel's log." },
	{ "resp_timeout_err",
	  "The peer's response did not come in time. Check the path, then the peer's incidents." },
	{},
};

static const struct meaning events[] = {
	{ "cq_err",
	  "The completion queue overran or could not be written. It is too small for the QPs that share it, or is not polled in time. Look at how the owner sizes it." },
	{ "qp_fatal",
	  "The device put the QP in the error state for a reason that it cannot give in a completion. Look at the driver's messages in the kernel's log." },
	{ "qp_req_err",
	  "The peer sent a request that is invalid for this QP. The peer's own record says which, and who posted it." },
	{ "qp_access_err",
	  "The peer tried to reach local memory with a wrong key or range, or after it was invalidated. The peer's own record says which request it was." },
	{ "device_fatal",
	  "The whole device failed, and all its QPs with it. Look at the driver's messages in the kernel's log." },
	{},
};

static const char *look_up(const struct meaning *meanings, const char *name)
{
	for (; meanings->name; meanings++) {
		if (!strcmp(meanings->name, name))
			return meanings->text;
	}
	return "The device gave a code that has no usual meaning. Look it up, with vendor_err, in the driver's source or the vendor's manual.";
}

static const char *meaning_of(const struct cqs_incident *incident)
{
	const char *kind = incident->kind;

	if (!strcmp(kind, "error"))
		return look_up(statuses, incident->cause ? incident->cause->status : "");
	if (!strcmp(kind, "event"))
		return look_up(events, incident->event ?: "");
	if (!strcmp(kind, "teardown"))
		return "Local code moved a working QP to the error state, as in an orderly shutdown, and its flushes follow from that. If nobody meant to close it, the chain shows who decided to.";
	return "No local cause was seen: the QP was in the error state before any completion failed or local code closed it. Look at the peer's records and at the last requests. Some drivers report a faulty request only as a flush, and an error that is polled late will update this record.";
}

char *cqs_explain(const struct cqs_incident *incident)
{
	u64 peer = incident->peer_incident.value;

	if (peer)
		return cqs_format("%s The other end is incident %llu.", meaning_of(incident), peer);
	return cqs_format("%s", meaning_of(incident));
}
