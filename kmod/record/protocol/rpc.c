// SPDX-License-Identifier: GPL-2.0
/*
 * RPC-over-RDMA version 1 (RFC 8166): three lists of chunks, and then the RPC message, unless that
 * is in a chunk itself. Credentials and file handles are stepped over, and no name is reached.
 */
#include "record/protocol/protocol.h"

#define VERSION 1
#define SHORTEST_LEN 16
#define SEGMENT_LEN 16

enum {
	RDMA_MSG = 0,
	RDMA_NOMSG = 1,
	RDMA_ERROR = 4,
};

enum {
	CALL,
	REPLY,
};

#define AUTH_SYS 1
#define NFS_PROGRAM 100003
#define FIRST_TRANSIENT_PROGRAM 0x40000000

/* The high byte of an operation. The low one is the procedure, or NFSv4's main operation. */
enum {
	ANY = 0 << 8,
	NFS3 = 1 << 8,
	NFS4 = 2 << 8,
	UNNAMED = 3 << 8, /* the procedure of another program */
};

enum {
	OPAQUE_CALL = ANY,
	NULL_CALL,
	CALLBACK,
	COMPOUND,

	NFS3_READ = NFS3 | 6,
	NFS3_WRITE = NFS3 | 7,

	NFS4_GETATTR = NFS4 | 9,
	NFS4_PUTFH = NFS4 | 22,
	NFS4_PUTROOTFH = NFS4 | 24,
	NFS4_READ = NFS4 | 25,
	NFS4_WRITE = NFS4 | 38,
	NFS4_SEQUENCE = NFS4 | 53,
	NFS4_READ_PLUS = NFS4 | 68,
};

static const char *operation_name(u16 operation)
{
	static const struct cqs_operation operations[] = {
		{ OPAQUE_CALL, "call" },
		{ NULL_CALL, "null" },
		{ CALLBACK, "callback" },
		{ COMPOUND, "compound" },
		{ NFS3 | 1, "getattr" },
		{ NFS3 | 2, "setattr" },
		{ NFS3 | 3, "lookup" },
		{ NFS3 | 4, "access" },
		{ NFS3 | 5, "readlink" },
		{ NFS3_READ, "read" },
		{ NFS3_WRITE, "write" },
		{ NFS3 | 8, "create" },
		{ NFS3 | 9, "mkdir" },
		{ NFS3 | 10, "symlink" },
		{ NFS3 | 11, "mknod" },
		{ NFS3 | 12, "remove" },
		{ NFS3 | 13, "rmdir" },
		{ NFS3 | 14, "rename" },
		{ NFS3 | 15, "link" },
		{ NFS3 | 16, "readdir" },
		{ NFS3 | 17, "readdirplus" },
		{ NFS3 | 18, "fsstat" },
		{ NFS3 | 19, "fsinfo" },
		{ NFS3 | 20, "pathconf" },
		{ NFS3 | 21, "commit" },
		{ NFS4 | 3, "access" },
		{ NFS4 | 4, "close" },
		{ NFS4 | 5, "commit" },
		{ NFS4 | 6, "create" },
		{ NFS4 | 8, "delegreturn" },
		{ NFS4_GETATTR, "getattr" },
		{ NFS4 | 12, "lock" },
		{ NFS4 | 14, "locku" },
		{ NFS4 | 15, "lookup" },
		{ NFS4 | 18, "open" },
		{ NFS4_READ, "read" },
		{ NFS4 | 26, "readdir" },
		{ NFS4 | 28, "remove" },
		{ NFS4 | 34, "setattr" },
		{ NFS4_WRITE, "write" },
		{ NFS4 | 42, "exchange_id" },
		{ NFS4 | 43, "create_session" },
		{ NFS4 | 44, "destroy_session" },
		{ NFS4_SEQUENCE, "sequence" },
		{ NFS4_READ_PLUS, "read_plus" },
	};

	return cqs_operation_find(operations, ARRAY_SIZE(operations), operation);
}

/* Past the end it gives zeros, which end every list. */
struct xdr {
	const void *bytes;
	u32 len;
	u64 at;
};

static bool has_run_out(const struct xdr *xdr)
{
	return xdr->at > xdr->len;
}

static u32 take(struct xdr *xdr)
{
	xdr->at += 4;
	return has_run_out(xdr) ? 0 : cqs_be32(xdr->bytes + xdr->at - 4);
}

static void skip_opaque(struct xdr *xdr)
{
	u64 len = take(xdr);

	xdr->at += (len + 3) & ~3ULL;
}

static void skip_array(struct xdr *xdr, u32 element_len)
{
	u64 nr = take(xdr);

	xdr->at += nr * element_len;
}

static void take_segment(struct xdr *xdr, struct cqs_message *message)
{
	u32 rkey = take(xdr), len = take(xdr);

	take(xdr);
	message->bytes += len;
	if (message->flags & CQS_HAS_KEY)
		take(xdr);
	else
		cqs_message_set_buffer(message, rkey, take(xdr));
}

/* Returns whether there is a Read list, which only a call can have. */
static bool take_chunks(struct xdr *xdr, struct cqs_message *message)
{
	bool has_reads = false;

	while (take(xdr)) {
		has_reads = true;
		take(xdr); /* its position */
		take_segment(xdr, message);
	}
	while (take(xdr)) {
		for (u32 nr = take(xdr); nr && !has_run_out(xdr); nr--)
			take_segment(xdr, message);
	}
	if (take(xdr))
		skip_array(xdr, SEGMENT_LEN);
	return has_reads;
}

/* For a read or a write, when its offset comes next. */
static void take_count(struct xdr *xdr, u32 before, struct cqs_message *message)
{
	u32 count;

	xdr->at += before + sizeof(u64);
	count = take(xdr);
	if (!has_run_out(xdr))
		message->bytes = count;
}

/* A compound is named after its first operation that does more than set the scene. */
static u16 take_compound(struct xdr *xdr, struct cqs_message *message)
{
	const u32 stateid_len = 16, sequence_len = 32;
	u16 operation = COMPOUND;

	skip_opaque(xdr); /* its tag */
	take(xdr); /* the minor version */
	for (u32 nr = take(xdr); nr; nr--) {
		u32 code = take(xdr);

		if (!code || code > U8_MAX)
			return COMPOUND;
		operation = NFS4 | code;
		if (operation == NFS4_SEQUENCE)
			xdr->at += sequence_len;
		else if (operation == NFS4_PUTFH)
			skip_opaque(xdr);
		else if (operation == NFS4_GETATTR && nr > 1) /* as before a CLOSE from Linux */
			skip_array(xdr, sizeof(u32)); /* its bitmap */
		else if (operation != NFS4_PUTROOTFH)
			break;
	}
	if (operation == NFS4_READ || operation == NFS4_READ_PLUS)
		take_count(xdr, stateid_len, message);
	else if (operation == NFS4_WRITE)
		take_count(xdr, stateid_len + 4, message);
	return operation_name(operation) ? operation : COMPOUND;
}

static u16 take_call(struct xdr *xdr, struct cqs_message *message)
{
	u32 program, version, procedure, flavour;

	take(xdr); /* the version of RPC */
	program = take(xdr);
	version = take(xdr);
	procedure = take(xdr);
	if (has_run_out(xdr) || procedure > U8_MAX)
		return OPAQUE_CALL;
	if (!procedure)
		return NULL_CALL;
	if (program != NFS_PROGRAM || (version != 3 && version != 4))
		return program >= FIRST_TRANSIENT_PROGRAM ? CALLBACK : UNNAMED | procedure;

	flavour = take(xdr);
	skip_opaque(xdr);
	take(xdr); /* the verifier */
	skip_opaque(xdr);
	/* Other flavours may wrap the arguments. */
	if (version == 4)
		return flavour <= AUTH_SYS ? take_compound(xdr, message) : COMPOUND;
	procedure |= NFS3;
	if (flavour <= AUTH_SYS && (procedure == NFS3_READ || procedure == NFS3_WRITE)) {
		skip_opaque(xdr);
		take_count(xdr, 0, message);
	}
	return procedure;
}

enum cqs_message_kind cqs_rpc_decode(const void *bytes, u32 message_len, u8 *state,
				     struct cqs_message *message)
{
	struct xdr xdr = { bytes, min_t(u32, message_len, CQS_MAX_HEADER_LEN), SHORTEST_LEN };
	u32 type, xid, direction;
	bool has_reads;

	if (xdr.len < SHORTEST_LEN || cqs_be32(bytes + 4) != VERSION)
		return CQS_MESSAGE_INVALID;
	message->id = cqs_be32(bytes);
	type = cqs_be32(bytes + 12);
	if (type == RDMA_ERROR)
		return CQS_MESSAGE_ANSWER;
	if (type != RDMA_MSG && type != RDMA_NOMSG)
		return CQS_MESSAGE_INVALID;

	has_reads = take_chunks(&xdr, message);
	if (type == RDMA_NOMSG && !has_run_out(&xdr))
		return has_reads ? CQS_MESSAGE_COMMAND : CQS_MESSAGE_ANSWER;
	xid = take(&xdr);
	direction = take(&xdr);
	if (has_run_out(&xdr)) {
		if (xdr.len == message_len)
			return CQS_MESSAGE_INVALID;
		return has_reads ? CQS_MESSAGE_COMMAND : CQS_MESSAGE_UNCLEAR;
	}
	if (xid != message->id || direction > REPLY)
		return CQS_MESSAGE_INVALID;
	if (direction == REPLY)
		return CQS_MESSAGE_ANSWER;
	message->operation = take_call(&xdr, message);
	return CQS_MESSAGE_COMMAND;
}

const struct cqs_protocol cqs_rpc_protocol = {
	.name = "rpc",
	.owners = (const char *const[]){ "rpcrdma", NULL },
	.header_len = CQS_MAX_HEADER_LEN,
	.operation_name = operation_name,
};
