// SPDX-License-Identifier: GPL-2.0
/* What each decoder makes of a header. */
#include "messages.h"
#include "support.h"

struct decoded {
	enum cqs_message_kind kind;
	struct cqs_message message;
	struct cqs_operation_name name;
};

/* The copy has its exact size, so that ASan sees one byte too many. */
static struct decoded decode_with(enum cqs_protocol_id id, struct wire wire, u8 *state)
{
	u32 len = min(wire.len, cqs_protocols[id]->header_len);
	u8 *copy = malloc(len);
	struct cqs_header header = { memcpy(copy, wire.bytes, len), wire.len };
	struct decoded result = {};

	result.kind = cqs_decode(id, &header, state, &result.message);
	result.name = cqs_operation_name(id, result.message.operation);
	free(copy);
	return result;
}

#define decode(protocol, wire) decode_with(CQS_PROTOCOL_##protocol, wire, &(u8){ 0 })

static void expect_command(struct decoded got, u64 id, const char *name, u64 block, u32 bytes)
{
	assert_int_equal(got.kind, CQS_MESSAGE_COMMAND);
	assert_int_equal(got.message.id, id);
	assert_string_equal(got.name.text, name);
	assert_int_equal(got.message.block, block);
	assert_int_equal(got.message.bytes, bytes);
}

static void expect_buffer(struct decoded got)
{
	assert_true(got.message.flags & CQS_HAS_KEY);
	assert_int_equal(got.message.rkey, TEST_RKEY);
	assert_int_equal(got.message.place, TEST_PLACE);
}

static void only_known_owners_have_a_protocol(void **state)
{
	assert_int_equal(cqs_protocol_of_owner("nvmet_rdma"), CQS_PROTOCOL_NVME);
	assert_int_equal(cqs_protocol_of_owner("ib_srpt"), CQS_PROTOCOL_SRP);
	assert_int_equal(cqs_protocol_of_owner("ib_srp2"), CQS_PROTOCOL_NONE);
	assert_int_equal(cqs_protocol_of_owner(""), CQS_PROTOCOL_NONE);
}

static void nvme_read_and_answer(void **state)
{
	struct decoded got = decode(NVME, nvme_command(0x3011, 0x02, 7, 1ULL << 33, 8192));

	expect_command(got, 0x3011, "read", 1ULL << 33, 8192);
	expect_buffer(got);
	assert_int_equal(got.message.unit, 7);
	got = decode(NVME, nvme_answer(0x3011));
	assert_int_equal(got.kind, CQS_MESSAGE_ANSWER);
	assert_int_equal(got.message.id, 0x3011);
}

static void nvme_opcodes_mean_what_their_queue_says(void **state)
{
	struct wire connect = nvme_command(0, 0x7f, 1, 0, 1024);
	/* 128 dwords of a log, or the first 512 bytes from block 0x7f0002. */
	struct wire either = nvme_command(1, 0x02, 1, 127 << 16 | 2, 512);
	u8 queue = 0;

	expect_command(decode_with(CQS_PROTOCOL_NVME, either, &queue), 1, "0x02", 0, 512);
	expect_command(decode_with(CQS_PROTOCOL_NVME, connect, &queue), 0, "connect", 0, 1024);
	expect_command(decode_with(CQS_PROTOCOL_NVME, either, &queue), 1, "get_log_page", 0, 512);
	put_le(&connect, 42, 2, 3);
	decode_with(CQS_PROTOCOL_NVME, connect, &queue);
	expect_command(decode_with(CQS_PROTOCOL_NVME, either, &queue), 1, "read", 0x7f0002, 512);
}

static void nvme_event_request_is_idle_without_a_connect(void **state)
{
	assert_true(decode(NVME, nvme_command(31, 0x0c, 0, 0, 0)).message.flags & CQS_IS_IDLE);
	assert_false(decode(NVME, nvme_command(31, 0x0c, 1, 0, 0)).message.flags & CQS_IS_IDLE);
	assert_int_equal(decode(NVME, nvme_command(1, 0x18, 0, 0, 0)).message.flags, CQS_IS_UPKEEP);
}

static void iser_blocks_in_each_size_of_cdb(void **state)
{
	struct wire wire = iser_read(9, 0x4105, 0x01020304, 4096);
	struct decoded got = decode(ISER, wire);

	expect_command(got, 9, "read", 0x01020304, 4096);
	expect_buffer(got);
	assert_int_equal(got.message.unit, 0x105);
	put_be(&wire, 60, 4, 0x0ae12345);
	expect_command(decode(ISER, wire), 9, "write", 0x012345, 4096);
	wire.bytes[60] = 0x88;
	put_be(&wire, 62, 8, 1ULL << 40);
	expect_command(decode(ISER, wire), 9, "read", 1ULL << 40, 4096);
	wire.bytes[60] = 0xd7;
	expect_command(decode(ISER, wire), 9, "0xd7", 0, 4096);
}

static void iser_messages_that_are_no_commands(void **state)
{
	assert_int_equal(decode(ISER, iser_pdu(0x43, 0x87, 0, 0)).kind, CQS_MESSAGE_OTHER);
	assert_int_equal(decode(ISER, iser_pdu(0x05, 0x80, 9, 0)).kind, CQS_MESSAGE_OTHER);
	assert_int_equal(decode(ISER, iser_pdu(0x40, 0x80, U32_MAX, 0)).kind, CQS_MESSAGE_OTHER);
	assert_int_equal(decode(ISER, iser_pdu(0x20, 0x80, U32_MAX, 0)).kind, CQS_MESSAGE_OTHER);
	assert_int_equal(decode(ISER, iser_pdu(0x3f, 0x80, U32_MAX, 0)).kind, CQS_MESSAGE_UNCLEAR);
	assert_int_equal(decode(ISER, iser_pdu(0x1d, 0x80, 9, 0)).kind, CQS_MESSAGE_INVALID);
}

static struct wire srp_command(u8 formats, u32 len)
{
	struct wire wire = { { 0x02, [5] = formats, [32] = 0x2a }, len };

	put_le(&wire, 8, 8, 0x10007);
	put_be(&wire, 34, 4, 64);
	return wire;
}

static void srp_has_its_length_in_each_kind_of_descriptor(void **state)
{
	struct wire direct = srp_command(0x10, 64), indirect = srp_command(0x02, 100);
	struct wire immediate = srp_command(0x30, 1024);

	put_be(&direct, 48, 8, TEST_ADDRESS);
	put_be(&direct, 56, 8, (u64)TEST_RKEY << 32 | 8192);
	expect_command(decode(SRP, direct), 0x10007, "write", 64, 8192);
	expect_buffer(decode(SRP, direct));
	put_be(&indirect, 64, 4, 1 << 20);
	memcpy(indirect.bytes + 68, direct.bytes + 48, 16);
	expect_command(decode(SRP, indirect), 0x10007, "write", 64, 1 << 20);
	expect_buffer(decode(SRP, indirect));
	immediate.bytes[31] = 16;
	put_be(&immediate, 64, 4, 512);
	expect_command(decode(SRP, immediate), 0x10007, "write", 64, 512);
}

static void srp_abort_names_its_task_and_can_be_refused(void **state)
{
	struct wire request = { { 0x01, [8] = 5, [30] = 1, [32] = 7 }, 48 };
	struct wire response = { { 0xc1, [8] = 5, [18] = 1 }, 40 };

	expect_command(decode(SRP, request), 5, "abort_task", 7, 0);
	assert_int_equal(decode(SRP, request).message.aborts, CQS_ABORTS_ONE);
	assert_int_equal(decode(SRP, response).kind, CQS_MESSAGE_ANSWER);
	response.bytes[39] = 5;
	assert_int_equal(decode(SRP, response).kind, CQS_MESSAGE_REFUSAL);
}

static struct wire of_words(const u32 *words, size_t nr)
{
	struct wire wire = { .len = nr * 4 };

	for (size_t i = 0; i < nr; i++)
		put_be(&wire, i * 4, 4, words[i]);
	return wire;
}

#define XDR(...) of_words((const u32[]){ __VA_ARGS__ }, sizeof((u32[]){ __VA_ARGS__ }) / 4)
#define XID 0xfedcba98
#define TRANSPORT(type) XID, 1, 32, type
#define SEGMENT(len) TEST_RKEY, len, TEST_ADDRESS >> 32, (u32)TEST_ADDRESS
#define NO_CHUNKS 0, 0, 0
#define CALL(program, version, procedure, flavour) \
	XID, 0, 2, program, version, procedure, flavour, 5, 1, 2, 0, 0
#define SEQUENCE 53, 1, 2, 3, 4, 5, 6, 7, 8
#define HANDLE 6, 1, 2
#define GETATTR 9, 2, 0x18, 0x300000

static void rpc_names_nfs_operations(void **state)
{
	struct decoded got = decode(RPC, XDR(TRANSPORT(0), 0, 1, 1, SEGMENT(8192), 0, 0,
					     CALL(100003, 3, 6, 1), HANDLE, 0, 4096, 8000));

	expect_command(got, XID, "read", 0, 8000);
	expect_buffer(got);
	expect_command(decode(RPC, XDR(TRANSPORT(0), NO_CHUNKS, CALL(100003, 4, 1, 1), 0, 1, 4,
				       SEQUENCE, 22, HANDLE, 38, 1, 2, 3, 4, 0, 0, 2, 100)),
		       XID, "write", 0, 100);
	expect_command(
		decode(RPC, XDR(TRANSPORT(0), NO_CHUNKS, CALL(100003, 4, 1, 1), 0, 1, 1, SEQUENCE)),
		XID, "sequence", 0, 0);
	expect_command(decode(RPC, XDR(TRANSPORT(0), NO_CHUNKS, CALL(0x40000000, 1, 1, 1))), XID,
		       "callback", 0, 0);
}

static void rpc_looks_past_a_getattr_unless_it_is_last(void **state)
{
	expect_command(decode(RPC, XDR(TRANSPORT(0), NO_CHUNKS, CALL(100003, 4, 1, 1), 0, 1, 4,
				       SEQUENCE, 22, HANDLE, GETATTR, 4)),
		       XID, "close", 0, 0);
	expect_command(decode(RPC, XDR(TRANSPORT(0), NO_CHUNKS, CALL(100003, 4, 1, 1), 0, 1, 3,
				       SEQUENCE, 22, HANDLE, GETATTR)),
		       XID, "getattr", 0, 0);
}

static void rpc_leaves_wrapped_arguments_alone(void **state)
{
	expect_command(decode(RPC, XDR(TRANSPORT(0), NO_CHUNKS, CALL(100003, 4, 1, 6), 0, 1, 1, 25,
				       1, 2, 3, 4, 0, 0, 100)),
		       XID, "compound", 0, 0);
}

static void rpc_direction_comes_from_the_message_or_its_chunks(void **state)
{
	struct wire endless = XDR(TRANSPORT(0), 0, 1, U32_MAX);

	assert_int_equal(decode(RPC, XDR(TRANSPORT(0), NO_CHUNKS, XID, 1)).kind,
			 CQS_MESSAGE_ANSWER);
	assert_int_equal(decode(RPC, XDR(TRANSPORT(4), 2)).kind, CQS_MESSAGE_ANSWER);
	assert_int_equal(decode(RPC, XDR(TRANSPORT(1), 0, 0, 1, 1, SEGMENT(9000))).kind,
			 CQS_MESSAGE_ANSWER);
	expect_command(decode(RPC, XDR(TRANSPORT(1), 1, 0, SEGMENT(9000), NO_CHUNKS)), XID, "call",
		       0, 9000);
	assert_int_equal(decode(RPC, XDR(TRANSPORT(0), NO_CHUNKS, 7, 0)).kind, CQS_MESSAGE_INVALID);
	assert_int_equal(decode(RPC, endless).kind, CQS_MESSAGE_INVALID);
	endless.len = 1024;
	assert_int_equal(decode(RPC, endless).kind, CQS_MESSAGE_UNCLEAR);
}

int main(void)
{
	const struct CMUnitTest protocol[] = {
		cmocka_unit_test(only_known_owners_have_a_protocol),
		cmocka_unit_test(nvme_read_and_answer),
		cmocka_unit_test(nvme_opcodes_mean_what_their_queue_says),
		cmocka_unit_test(nvme_event_request_is_idle_without_a_connect),
		cmocka_unit_test(iser_blocks_in_each_size_of_cdb),
		cmocka_unit_test(iser_messages_that_are_no_commands),
		cmocka_unit_test(srp_has_its_length_in_each_kind_of_descriptor),
		cmocka_unit_test(srp_abort_names_its_task_and_can_be_refused),
		cmocka_unit_test(rpc_names_nfs_operations),
		cmocka_unit_test(rpc_looks_past_a_getattr_unless_it_is_last),
		cmocka_unit_test(rpc_leaves_wrapped_arguments_alone),
		cmocka_unit_test(rpc_direction_comes_from_the_message_or_its_chunks),
	};

	return cmocka_run_group_tests(protocol, NULL, NULL);
}
