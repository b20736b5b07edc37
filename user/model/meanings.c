// SPDX-License-Identifier: GPL-2.0
/*
 * Drivers give one name to different faults, and a status on a receive often means the reverse of
 * what it means on a send. The first row that fits is the answer, so the particular come first.
 */
#include <fnmatch.h>
#include <stdbool.h>
#include <string.h>

#include "model/meanings.h"
#include "util/base.h"

enum operation {
	RECV = 1 << 0,
	SEND = 1 << 1,
	WRITE = 1 << 2,
	READ = 1 << 3,
	ATOMIC = 1 << 4,
	MEMORY = 1 << 5,
	OTHER = 1 << 6, /* or not known */
	ANY = (1 << 7) - 1,
};

#define EVERY_DRIVER NULL
/* Also that of a capture from a release that did not record the driver. */
#define UNKNOWN_DRIVER "unknown"

struct meaning {
	const char *name;
	const char *drivers; /* separated by spaces */
	enum operation operations;
	const char *text;
};

/* clang-format off */
static const struct meaning statuses[] = {
	{ "loc_len_err", "cxgb4", ANY,
	  "A buffer was too short: the message did not fit the receive, or a local scatter entry runs past the end of its region. Compare the sizes that the two ends agreed on, and look at the poster's lengths." },
	{ "loc_len_err", EVERY_DRIVER, RECV,
	  "The peer sent more than the posted buffer holds. Compare the sizes that the two ends agreed on." },
	{ "loc_len_err", EVERY_DRIVER, READ,
	  "The peer's answer to the RDMA READ did not have the length that was asked for, or that length is more than the port allows. Look at the poster's scatter entries." },
	{ "loc_len_err", EVERY_DRIVER, SEND | WRITE,
	  "The message is longer than the port allows, or its scatter entries do not add up. Look at the poster's lengths." },
	{ "loc_len_err", EVERY_DRIVER, ANY,
	  "A message did not fit. On a receive, the peer sent more than the posted buffer holds; on a send, the length is more than the port allows. Compare the sizes that the two ends agreed on." },
	{ "loc_qp_op_err", "rxe", RECV,
	  "Soft-RoCE could not put the peer's message in this receive: the message was longer than the buffer, which adapters report as loc_len_err, or the buffer's lkey is bad. Compare the sizes that the two ends agreed on, then look at the poster." },
	{ "loc_qp_op_err", "rxe", MEMORY,
	  "Soft-RoCE could not register or invalidate the region. Look for a region that is still valid when it is registered again, or whose key is stale." },
	{ "loc_qp_op_err", "rxe", ANY,
	  "Soft-RoCE could not carry out the request: the link is down or has no route, or the request is malformed. On a receive, the message was longer than the buffer. Check the link, then the poster's opcode, scatter entries and keys." },
	{ "loc_qp_op_err", "siw", MEMORY,
	  "Soft-iWARP could not register or invalidate the region. Look for a region that is still valid when it is registered again, or whose key is stale." },
	{ "loc_qp_op_err", "siw", ANY,
	  "Soft-iWARP could not send the request: a local key or length is bad, or the TCP connection broke. Look at the poster's scatter entries, then at the peer's incidents." },
	{ "loc_qp_op_err", "hfi1 qib", RECV,
	  "The peer's request was invalid: a send longer than this buffer, or an operation that this QP does not allow. Compare the sizes that the two ends agreed on." },
	{ "loc_qp_op_err", UNKNOWN_DRIVER, RECV,
	  "The local device could not use the receive as it was posted. Look at the poster's scatter entries. Soft-RoCE also reports a message that is longer than the buffer this way." },
	{ "loc_qp_op_err", UNKNOWN_DRIVER, ANY,
	  "The local device could not carry out the request as it was posted. Look at the poster: the opcode, the number of scatter entries and their keys. Soft-RoCE also reports a link that is down this way." },
	{ "loc_qp_op_err", EVERY_DRIVER, ANY,
	  "The local device could not carry out the request as it was posted. Look at the poster: the opcode, the number of scatter entries and their keys." },
	{ "loc_prot_err", "irdma", ANY,
	  "A key was refused here. irdma says this for any fault of a key: a local lkey, a registration, an invalidation, or an rkey that the peer used. Look at the keys of the requests that were outstanding, and at the peer's incidents." },
	{ "loc_prot_err", "hfi1 qib", RECV,
	  "Either the receive's lkey does not cover its buffer, or the peer used an rkey that was refused here. If the peer has a rem_access_err, it is the second." },
	{ "loc_prot_err", EVERY_DRIVER, ANY,
	  "A local buffer is not covered by its lkey. Look at the poster for a wrong key, a length past the region's end, or memory that was unmapped or invalidated too early." },
	{ "mw_bind_err", EVERY_DRIVER, RECV,
	  "The peer's Send asked to invalidate a key, and that failed. Look at the key that this end advertised, and whether it was still valid." },
	{ "mw_bind_err", EVERY_DRIVER, ANY,
	  "A memory registration, binding or invalidation failed. Look for a region that is still valid when it is registered again, or whose key is stale." },
	{ "bad_resp_err", EVERY_DRIVER, ANY,
	  "The peer answered with a packet that does not fit the request. Suspect the peer's device or firmware, or two QPs that send to one." },
	{ "loc_access_err", "cxgb4 erdma", MEMORY,
	  "The key that was to be registered or invalidated is bad. Look for a region that is still valid when it is registered again, or whose key is stale." },
	{ "loc_access_err", "cxgb4 erdma", ANY,
	  "A local key is bad, or does not allow this access. Look at the poster for a wrong lkey, a length past the region's end, or memory that was unmapped or invalidated too early." },
	{ "loc_access_err", EVERY_DRIVER, SEND | WRITE | READ | ATOMIC | MEMORY,
	  "The local device refused access to local memory. Look at the poster for a wrong lkey, a length past the region's end, or memory that was unmapped or invalidated too early." },
	{ "loc_access_err", EVERY_DRIVER, ANY,
	  "The peer's RDMA WRITE with immediate data met a protection error here. Look at the key and the range that this end advertised." },
	{ "rem_inv_req_err", EVERY_DRIVER, RECV,
	  "This end refused the peer's request as invalid: a send longer than this buffer, a key that could not be invalidated, or an operation that this QP does not allow. The peer's own record says which request it was." },
	{ "rem_inv_req_err", EVERY_DRIVER, SEND,
	  "The peer's device refused the send as invalid: it is longer than the peer's receive buffer, or asks to invalidate a key that cannot be. Look at the peer's receive sizes." },
	{ "rem_inv_req_err", EVERY_DRIVER, READ | ATOMIC,
	  "The peer's device refused the request as invalid: its QP does not allow this operation, or not so many at once. Look at the peer's access flags and responder resources." },
	{ "rem_inv_req_err", EVERY_DRIVER, WRITE,
	  "The peer's device refused the RDMA WRITE as invalid: its QP does not allow this operation, or the packets do not match the length or its MTU. Look at the peer's QP settings." },
	{ "rem_inv_req_err", EVERY_DRIVER, ANY,
	  "A request was refused as invalid: a send longer than the receive buffer, an operation that the QP does not allow, or too many RDMA READs at once. Look at the peer's receive sizes and QP settings. If it was a receive that failed, the roles are reversed: this end refused the peer's request." },
	{ "rem_inv_rd_req_err", "qedr", ANY,
	  "This end refused the peer's request as invalid; qedr gives that the wrong name. The peer's own record says which request it was." },
	{ "rem_access_err", "erdma", RECV,
	  "The local receive buffer is bad, whatever the name says: erdma reports its key, range and rights this way. Look at the poster for a wrong lkey, a length past the region's end, or memory that was unmapped or invalidated too early." },
	{ "rem_access_err", "erdma", ANY,
	  "erdma says this of a bad local receive buffer, whatever the name says. Look at the lkey and the range of this QP's receives." },
	{ "rem_access_err", EVERY_DRIVER, RECV,
	  "This end refused the peer access to local memory: the peer's rkey is wrong or was invalidated, or its range lies outside the region. The peer's own record says which request it was." },
	{ "rem_access_err", EVERY_DRIVER, SEND,
	  "The peer's device refused the rkey that this send asks it to invalidate. Look at the key that the poster used, and whether the peer had taken it back." },
	{ "rem_access_err", EVERY_DRIVER, ANY,
	  "The peer's device refused access to its memory: the rkey is wrong or was invalidated, the range lies outside the region, or the region does not allow this operation. Look at how the peer registered the buffer and when it took it back, and at the key and address that the poster used." },
	{ "rem_op_err", "irdma", ANY,
	  "The peer's device could not finish the operation, or a packet from it was damaged or had the wrong length. Look at the peer's incidents, then at the path." },
	{ "rem_op_err", "rxe", SEND,
	  "The peer could not put the message in its receive. If it runs Soft-RoCE too, the message was probably longer than the buffer; else the receive is faulty. Look at the peer's incidents." },
	{ "rem_op_err", EVERY_DRIVER, ANY,
	  "The peer's device could not finish the operation, usually because of a fault in the receive that it had posted. The cause is at the peer: look at its incidents." },
	{ "retry_exc_err", EVERY_DRIVER, ANY,
	  "The peer never acknowledged the request, through all retries. Either packets are lost (the link, the route, the MTU, flow control), or the peer's QP has failed or gone. Check the path first, then the peer's incidents." },
	{ "rnr_retry_exc_err", EVERY_DRIVER, ANY,
	  "The peer had no receive posted, through all RNR retries. Look at the peer's receive queue: its consumer is stalled, has leaked receives, or allows more requests than it has buffers for. 'cqscope pending' on the peer shows it." },
	{ "rem_abort_err", EVERY_DRIVER, ANY,
	  "The peer aborted the operation. Look at the peer's incidents." },
	{ "fatal_err", "cxgb4", ANY,
	  "Either the peer sent a message while no receive was posted, which iWARP does not retry, or its stream was damaged or out of order. A vendor_err of 0x13 is the first. Look at this QP's receives, then at the driver's messages in the kernel's log." },
	{ "fatal_err", "rxe", ANY,
	  "The peer's answer to an RDMA READ came out of order or for another request. Suspect the peer, or two QPs that send to one." },
	{ "fatal_err", EVERY_DRIVER, ANY,
	  "The device reported a fatal error. Look at the driver's messages in the kernel's log." },
	{ "resp_timeout_err", EVERY_DRIVER, ANY,
	  "The peer's response did not come in time. Check the path, then the peer's incidents." },
	{ "general_err", "bnxt_re", RECV,
	  "A memory operation failed: the peer's Send asked to invalidate a key that could not be. Look at the key that this end advertised, and whether it was still valid." },
	{ "general_err", "bnxt_re", MEMORY,
	  "A memory operation failed, which other drivers report as mw_bind_err. Look for a region that is still valid when it is registered again, or whose key is stale." },
	{ "general_err", "bnxt_re", ANY,
	  "bnxt_re says this when a memory operation fails, and for any code that it does not know. Look at the registrations and invalidations among the last requests, and at the driver's messages in the kernel's log." },
	{ "general_err", "cxgb4", ANY,
	  "A buffer's address and length wrap around the end of the address space. Look at the poster's scatter entries." },
	{ "general_err", "erdma", RECV,
	  "The receive is malformed, or the device gave no reason. Look at the poster's scatter entry, and look vendor_err up in erdma_hw.h." },
	{ "general_err", "erdma", READ,
	  "The connection allows no RDMA READ, as its initiator depth is 0, or the device gave no reason. Look at the depths that the two ends agreed on." },
	{ "general_err", "hns", ANY,
	  "The device gave a code of its own, which is in the kernel's log. On hns the QP may go on working after this." },
	{ "general_err", "siw", RECV | READ,
	  "The incoming data could not be placed: the buffer's lkey is bad, or the TCP connection broke in the middle of the message. Look at the poster, then at the peer's incidents." },
	{ "general_err", EVERY_DRIVER, ANY,
	  "The device failed the request for a reason that has no standard name. Look vendor_err up in the driver's source, and read its messages in the kernel's log." },
	{},
};

static const struct meaning events[] = {
	{ "cq_err", EVERY_DRIVER, ANY,
	  "The completion queue overran or could not be written. It is too small for the QPs that share it, or is not polled in time. Look at how the owner sizes it." },
	{ "qp_fatal", "cxgb4", ANY,
	  "Either the peer sent a message while no receive was posted, which iWARP does not retry, or its stream was damaged or out of order. The driver logs the status, and 0x13 is the first. Look at this QP's receives, then at the kernel's log." },
	{ "qp_fatal", "erdma", ANY,
	  "erdma raises this one event for every fault of a QP, whether this end or the peer caused it. Look at the last requests, and at the peer's incidents." },
	{ "qp_fatal", "irdma", ANY,
	  "The device put the QP in the error state. irdma also says this when retries run out, a message is too long for its receive, or the peer reports a failed operation. Check the path and the peer's incidents, then the driver's messages in the kernel's log." },
	{ "qp_fatal", "qedr", ANY,
	  "The device put the QP in the error state. On iWARP, qedr also says this when no receive was posted, the connection timed out or the CQ overran. Look at the driver's messages in the kernel's log." },
	{ "qp_fatal", "siw", ANY,
	  "A local request could not be sent, or a message from the peer was out of order or longer than its buffer. Look at the last requests, and at the peer's incidents." },
	{ "qp_fatal", EVERY_DRIVER, ANY,
	  "The device put the QP in the error state for a reason that it cannot give in a completion. Look at the driver's messages in the kernel's log." },
	{ "qp_req_err", "bnxt_re", ANY,
	  "A request was invalid, at either end: bnxt_re says this for a malformed local request, for one that the peer refused, and for one from the peer. Look at the last requests and their posters, then at the peer's incidents." },
	{ "qp_req_err", "cxgb4", ANY,
	  "An RDMA WRITE from the peer was refused, usually for a wrong rkey or range. The peer's own record says which request it was." },
	{ "qp_req_err", "irdma", ANY,
	  "A request was refused as invalid, by the peer or by this end. Look at the last requests, and at the peer's incidents." },
	{ "qp_req_err", "siw", ANY,
	  "The answer to the peer's RDMA READ could not be sent: its rkey or range is wrong, or the TCP connection broke. The peer's own record says which request it was." },
	{ "qp_req_err", EVERY_DRIVER, ANY,
	  "The peer sent a request that is invalid for this QP. The peer's own record says which, and who posted it." },
	{ "qp_access_err", "bnxt_re", ANY,
	  "bnxt_re says this for several faults: a local retry timeout, RNR retries that ran out, a bad registration or invalidation, or a wrong rkey from either end. A failed completion tells them apart; without one, check the path, the last requests and the peer's incidents." },
	{ "qp_access_err", "irdma", ANY,
	  "A key was refused. irdma says this for any fault of a key: a local lkey, a registration, an invalidation, or an rkey from either end. Look at the last requests, and at the peer's incidents." },
	{ "qp_access_err", "cxgb4 qedr siw", ANY,
	  "A key or a range was refused here. It may be an rkey that the peer used, or on iWARP the lkey of a local request. If the peer's record names no request, look at this QP's last requests and receives." },
	{ "qp_access_err", EVERY_DRIVER, ANY,
	  "The peer tried to reach local memory with a wrong key or range, or after it was invalidated. The peer's own record says which request it was." },
	{ "device_fatal", "cxgb4", ANY,
	  "The adapter reported an ECC or internal error, and its other QPs cannot be trusted. Look at the driver's messages in the kernel's log." },
	{ "device_fatal", EVERY_DRIVER, ANY,
	  "The whole device failed, and all its QPs with it. Look at the driver's messages in the kernel's log." },
	{},
};
/* clang-format on */

static enum operation operation_of(const char *opcode)
{
	static const struct {
		const char *pattern;
		enum operation operation;
	} kinds[] = {
		{ "recv", RECV },	 { "send*", SEND },	  { "rdma_write*", WRITE },
		{ "rdma_read*", READ },	 { "*atomic_*", ATOMIC }, { "reg_mr*", MEMORY },
		{ "local_inv", MEMORY }, { "bind_mw", MEMORY },
	};

	for (size_t i = 0; opcode && i < ARRAY_SIZE(kinds); i++) {
		if (!fnmatch(kinds[i].pattern, opcode, 0))
			return kinds[i].operation;
	}
	return OTHER;
}

static bool has_word(const char *words, const char *word)
{
	for (size_t len; *words; words += len + (words[len] == ' ')) {
		len = strcspn(words, " ");
		if (len == strlen(word) && !strncmp(words, word, len))
			return true;
	}
	return false;
}

static const char *look_up(const struct meaning *row, const char *driver, const char *name,
			   enum operation operation)
{
	if (!driver || !*driver)
		driver = UNKNOWN_DRIVER;
	for (; name && row->name; row++) {
		if (!strcmp(row->name, name) && (row->operations & operation) &&
		    (row->drivers == EVERY_DRIVER || has_word(row->drivers, driver)))
			return row->text;
	}
	return "The device gave a code that has no usual meaning. Look it up, with vendor_err, in the driver's source or the vendor's manual.";
}

const char *cqs_status_meaning(const char *driver, const char *status, const char *opcode)
{
	return look_up(statuses, driver, status, operation_of(opcode));
}

const char *cqs_event_meaning(const char *driver, const char *event)
{
	return look_up(events, driver, event, OTHER);
}
