// SPDX-License-Identifier: GPL-2.0
/* Each rule of 'why', with the near misses that must not fire it. */
#include <errno.h>

#include "scene.h"

#define KEY 0x1a02

static struct box *host, *target;
static struct qp *ours, *theirs;

/* Two machines whose clocks agree, and one connection whose making both have logged. */
static void connect_two(void)
{
	begin_scene(NULL);
	host = new_box("host", HOST, 0);
	target = new_box("target", TARGET, 0);
	ours = new_qp(host, "initiator", 20, 1000);
	theirs = new_qp(target, "server", 30, 1001);
	join(ours, theirs);
	happens_to(ours, 1000, "connecting");
	happens_to(theirs, 1001, "accepting");
	happens_to(ours, 1002, "established");
}

static struct cqs_event *reject(u64 ms, u64 reason)
{
	struct cqs_event *event = happens_to(ours, ms, "rejected");

	add_number(event, "reason", reason, 0);
	return event;
}

static void a_working_connection_and_its_orderly_end_are_no_finding(void **state)
{
	connect_two();
	lives(ours);
	lives(theirs);
	waits(ours, "recv", 100, 90000)->group.idle = true;
	waits(ours, "send", 1, 4000);
	assert_why("");

	connect_two();
	happens_to(ours, 5000, "disconnected", .subject = "local");
	ends(ours, 5000, "teardown");
	fails(theirs, 5005, "rem_access_err", "rdma_write");
	assert_why("");

	/* Without the disconnect, the target had no way to know. */
	host->recording.events->events.nr--;
	assert_why("request_failed");
}

static void no_route(void **state)
{
	connect_two();
	happens_to(ours, 2000, "no_route", .error_number = cqs_known(ENETUNREACH));
	assert_why("no_route");
	assert_says("no route to " TARGET);
}

static void connect_rejected(void **state)
{
	connect_two();
	reject(2000, 8);
	happens(target, 2000, "no_listener", .endpoints = theirs->info.endpoints);
	assert_why("connect_rejected");
	assert_says("nobody listens on " TARGET ":4420");
	assert_int_equal(verdict.findings.at->count, 1);

	recordings = (struct cqs_recordings){ recordings.at + 1, 1 };
	assert_why("connect_rejected");
	assert_says("a capture from " HOST);

	connect_two();
	reject(2000, 28);
	assert_why("connect_rejected");
	happens_to(ours, 2100, "established");
	assert_why("");
}

static void connect_unanswered(void **state)
{
	connect_two();
	happens_to(ours, NOW - 4000, "connecting", .ongoing = true);
	assert_why("");
	connect_two();
	happens_to(ours, NOW - 6000, "connecting", .ongoing = true);
	assert_why("connect_unanswered");

	connect_two();
	happens_to(ours, 2000, "connecting", .cm_id = cqs_known(5));
	happens_to(ours, 2500, "abandoned", .cm_id = cqs_known(5));
	assert_why("");
	happens_to(ours, 3000, "connecting", .cm_id = cqs_known(6));
	happens_to(ours, 9000, "abandoned", .cm_id = cqs_known(6));
	assert_why("connect_unanswered");
}

static void verb_failed(void **state)
{
	struct cqs_event *event;

	connect_two();
	happens_to(theirs, 1999, "connect_request");
	event = happens(target, 2000, "verb_failed", .owner = "server", .subject = "create_qp",
			.error_number = cqs_known(EINVAL), .caller = caller("make_queue"));
	add_number(event, "max_send_wr", 9000, 8000);
	reject(2001, 28);
	assert_why("verb_failed");
	assert_says("max_send_wr is 9000, and the device allows 8000");
	assert_says("explains connect_rejected");
	assert_blames("make_queue");

	/* It asks again for less, and gets that. */
	host->recording.events->events.nr--;
	add_number(happens(target, 2001, "qp_created", .owner = "server"), "max_send_wr", 4500, 0);
	assert_why("");
	happens_to(ours, 3000, "verb_failed", .subject = "modify_qp", .detail = "err");
	assert_why("");
}

static void post_refused(void **state)
{
	struct cqs_event *event;

	connect_two();
	event = happens_to(ours, 2000, "post_refused", .subject = "post_send", .detail = "send",
			   .error_number = cqs_known(ENOMEM), .caller = caller("submit"));
	add_number(event, "queued", 64, 64);
	add_number(event, "unsignalled", 64, 0);
	lives(ours);
	assert_why("post_refused");
	assert_says("Signal a request");
	assert_blames("submit");

	connect_two();
	ends(ours, 1999, "teardown");
	happens_to(ours, 2000, "post_refused", .error_number = cqs_known(EINVAL));
	assert_why("");
}

static struct cqs_region_change *change(u64 ms, const char *function)
{
	return copy_of(cqs_region_change, host->zero_ns + MS(ms), .caller = caller(function));
}

/* The target writes at 5 s through a key of the host that is good for it. */
static struct cqs_key *write_through_key(void)
{
	struct cqs_recording *recording;
	struct cqs_incident *incident;
	struct cqs_region *region;
	struct cqs_key *key;

	connect_two();
	recording = &host->recording;
	recording->stat.regions = cqs_pool_alloc(pool, sizeof(*recording->stat.regions));
	cqs_list_add(pool, &recording->stat.regions->devices)->device = "rxe0";
	region = cqs_list_add(pool, &recording->regions);
	*region = (struct cqs_region){ "rxe0", "initiator", "fast",
				       "live", KEY >> 8,    change(1000, "allocate") };
	key = cqs_list_add(pool, &region->keys);
	*key = (struct cqs_key){ KEY, 0x4000, ROOM, "local_write,remote_write",
				 *change(4000, "map") };
	ends(ours, 4995, "unknown");
	incident = fails(theirs, 5000, "rem_access_err", "rdma_write");
	incident->cause->transfer.rkey = cqs_known(KEY);
	incident->cause->transfer.remote_place = cqs_known(0x4000);
	incident->key = copy_of(cqs_key_trace, KEY, "remote");
	return key;
}

static void key_that_was_valid(void **state)
{
	struct cqs_key *key = write_through_key();

	assert_why("request_failed");
	assert_says("valid as posted");

	/* The host cleans up after its QP has failed, and before the target has polled. */
	key->invalidated = change(4997, "recover");
	host->recording.regions.at->state = "deregistered";
	host->recording.regions.at->ended = change(6000, "release");
	assert_why("request_failed");

	recordings = (struct cqs_recordings){ recordings.at + 1, 1 };
	assert_why("request_failed");
	assert_says("a capture from " HOST " would tell whether that key");
}

static void key_invalidated(void **state)
{
	write_through_key()->invalidated = change(4500, "unmap");
	assert_why("key_invalidated");
	assert_blames("unmap");
	assert_says("about 500 ms before");
}

static void key_deregistered(void **state)
{
	write_through_key();
	host->recording.regions.at->state = "deregistered";
	host->recording.regions.at->ended = change(4500, "release");
	assert_why("key_deregistered");
	assert_blames("release");
}

static void key_access(void **state)
{
	write_through_key()->access = "local_write,remote_read";
	assert_why("key_access");
	assert_blames("map");
	assert_says("IB_ACCESS_REMOTE_WRITE");
}

static void key_range(void **state)
{
	write_through_key()->length = ROOM - 1;
	assert_why("key_range");
	assert_says("512 bytes into a region of 511");
	write_through_key()->place++;
	assert_why("key_range");
	assert_says("1 byte before");
}

static void key_unknown(void **state)
{
	write_through_key()->key++;
	assert_why("key_unknown");
	assert_says("latest key is 0x1a03");
	host->recording.regions.nr = 0;
	assert_why("key_unknown");
	assert_says("was not registered");

	/* It may have been registered before watching began. */
	host->recording.stat.regions->devices.at->partial = true;
	host->recording.incidents.incidents.at->info.adopted = true;
	assert_why("request_failed");

	write_through_key();
	host->recording.regions.nr = 0;
	host->recording.incidents.incidents.nr = 0;
	*cqs_list_add(pool, &host->recording.stat.user_qps) =
		(struct cqs_user_qp){ .id = ours->id, .info = ours->info };
	assert_why("key_unknown");
	assert_says("memory window");
}

static void receive_too_small(void **state)
{
	connect_two();
	fails(theirs, 5000, "loc_qp_op_err", "recv");
	fails(ours, 5001, "rem_op_err", "send")->cause->transfer.length.value = ROOM + 1;
	assert_why("receive_too_small");
	assert_says("of 513 bytes that was longer than its receive of 512 bytes");

	host->recording.incidents.incidents.at->cause->transfer.length.value = ROOM;
	assert_why("request_failed");

	/* Then that is the length of only the oldest that may have failed. */
	host->recording.incidents.incidents.at->cause->nr_alike = cqs_known(2);
	assert_why("receive_too_small");
	assert_says("a message that was longer");
}

static void no_receives(void **state)
{
	connect_two();
	fails(ours, 5000, "rnr_retry_exc_err", "send");
	assert_why("no_receives");

	connect_two();
	lives(ours);
	lives(theirs);
	waits(ours, "send", 1, 6000);
	count(host, "rcvd_rnr_err", NOW - 6000, NOW, 50);
	assert_why("no_receives");
	assert_says("server on rxe0 of target QP 30 has no receive");

	/* Then the port's refusals are another QP's. */
	waits(theirs, "recv", 10, 9000)->group.idle = true;
	assert_why("peer_unreachable");
	assert_says("for a reason that was not seen");
}

static struct cqs_cq *stall_on_cq(const char *context, u64 size, u64 nr)
{
	struct cqs_cq *cq;

	connect_two();
	lives(ours);
	waits(ours, "send", nr, 7000);
	cq = cqs_list_add(pool, &host->recording.stat.cqs);
	*cq = (struct cqs_cq){ "rxe0", ours->info.send_cq.value, size, 1, 200, context };
	return cq;
}

static void cq_not_polled_or_peer_unreachable(void **state)
{
	struct cqs_cq *cq = stall_on_cq("own", 200, 1);

	cq->polled_ago_ns = cqs_known(MS(7001));
	cq->armed_ago_ns = cqs_known(MS(6500));
	assert_why("cq_not_polled");
	assert_says("armed too late, 500 ms after the post");

	count(host, "completer_retry_err", NOW - 6000, NOW, 6);
	count(host, "sent_pkts", NOW - 7000, NOW, 7);
	assert_why("peer_unreachable");
	assert_says("nothing has arrived");
}

/* On a port that counts no retries, the peer's receives are the only proof of delivery. */
static void the_peers_receives_prove_only_the_delivery_of_a_send(void **state)
{
	struct cqs_cq *cq = stall_on_cq("own", 200, 1);
	struct cqs_request_group *group = &host->recording.pending.pending.at->group;
	struct cqs_optional_number *received = &lives(theirs)->counters.outcomes.of[CQS_COMPLETED];

	cq->polled_ago_ns = cqs_known(MS(7001));
	host->recording.ports.at->counters.nr = 0;
	ours->info.connection->timeout = cqs_known(0);
	*cqs_list_add(pool, &host->recording.stat.traffic.qps.at->counters.posted) =
		(struct cqs_count){ "send", 5 };
	*received = cqs_known(5);
	group->opcode = "send";
	assert_why("cq_not_polled");
	group->opcode = "rdma_read";
	assert_why("peer_unreachable");

	/* The target has been watched for longer. */
	group->opcode = "send";
	*received = cqs_known(900);
	assert_why("peer_unreachable");
}

static void cq_overrun(void **state)
{
	struct cqs_cq *cq = stall_on_cq("direct", 7, 13);
	struct cqs_request_group *group = &host->recording.pending.pending.at->group;

	cq->polled_ago_ns = cqs_known(MS(6000));
	assert_why("cq_overrun");
	assert_says("20 signalled requests on a CQ of 7");

	/* As an idle SRP session, which polls only when it needs a buffer. */
	cq->size = 200;
	group->idle = true;
	group->unpolled = true;
	assert_why("");

	connect_two();
	ends(ours, 5000, "event")->event = "cq_err";
	assert_why("cq_overrun");
}

static void a_slow_handler(void **state)
{
	struct cqs_cq *cq = stall_on_cq("workqueue", 200, 100);
	struct cqs_event *event;

	cq->polled_ago_ns = cqs_known(MS(300));
	cq->slowest = copy_of(cqs_handler_run, MS(800));
	assert_why("slow_handler");

	/* One slow batch can be any stall of the CPU. */
	host->recording.pending.pending.nr = 0;
	assert_why("");
	event = happens(host, 5000, "slow_handler", .subject = "on_done", .owner = "initiator");
	add_number(event, "completions", 20, 0);
	add_number(event, "duration_ns", MS(1000), 0);
	assert_why("slow_handler?");
	assert_says("takes 50");
}

static void drain_stuck(void **state)
{
	connect_two();
	ends(ours, 90000, "teardown");
	lives(ours)->info.state = "err";
	waits(ours, "send", 1, 10000)->group.signalled = false;
	waits(ours, "drain_rq", 1, 4000);
	assert_why("");
	host->recording.pending.pending.at[1].group.age_ns = MS(6000);
	assert_why("drain_stuck");
	assert_says("poster has waited");
}

static struct cqs_unanswered read_command(const char *role, u64 age_ms)
{
	return (struct cqs_unanswered){ "nvme",
					7,
					"read",
					.block = cqs_known(24),
					.bytes = 4096,
					.role = role,
					.progress = "delivered",
					.age_ns = MS(age_ms),
					.poster = caller("queue_rq") };
}

static struct cqs_unanswered *is_unanswered(const struct qp *qp, const char *role, u64 age_ms)
{
	struct cqs_pending_command *each = cqs_list_add(pool, &qp->box->recording.pending.commands);

	lives(qp);
	*each = (struct cqs_pending_command){ qp->id, read_command(role, age_ms) };
	return &each->command;
}

static void command_unanswered(void **state)
{
	struct cqs_dead_commands *dead;

	connect_two();
	is_unanswered(ours, "initiator", 6000);
	is_unanswered(theirs, "target", 5999);
	assert_why("command_unanswered");
	assert_says("read of 4096 bytes at block 24");
	assert_says("has it and has not answered");
	assert_int_equal(verdict.findings.at->count, 1);

	connect_two();
	is_unanswered(ours, "initiator", 90000)->idle = true;
	is_unanswered(theirs, "target", 4000);
	assert_why("");

	connect_two();
	dead = copy_of(cqs_dead_commands, 1);
	*cqs_list_add(pool, &dead->oldest) = read_command("initiator", 30000);
	ends(ours, 40000, "teardown")->commands = dead;
	ends(theirs, 40001, "teardown");
	assert_why("command_unanswered");
	assert_says("2 QPs failed or closed");
	dead->oldest.at->age_ns = MS(100);
	assert_why("");
}

static void a_dead_path_explains_its_commands(void **state)
{
	connect_two();
	is_unanswered(ours, "initiator", 7000)->progress = "undelivered";
	waits(ours, "send", 1, 7000);
	count(host, "completer_retry_err", NOW - 6000, NOW, 6);
	assert_why("peer_unreachable");
	assert_says("explains command_unanswered");
}

static void mtu(void **state)
{
	connect_two();
	fails(theirs, 5000, "retry_exc_err", "rdma_write")->cause->transfer.length.value = 65536;
	assert_why("peer_unreachable");
	assert_says("65536 bytes");
	assert_says("needs jumbo frames");
	target->recording.ports.at->mtu.value = 1024;
	assert_why("mtu");

	/* Until something fails, short messages get through. */
	target->recording.incidents.incidents.nr = 0;
	lives(theirs);
	assert_why("");
}

static void lost_packets(void **state)
{
	connect_two();
	lives(ours);
	lives(theirs);
	count(target, "completer_retry_err", 5000, 15000, 40);
	count(host, "duplicate_request", 5000, 15000, 40);
	count(target, "rcvd_seq_err", 5000, 6000, 5);
	assert_why("");
	count(target, "rcvd_seq_err", 9000, 15000, 5);
	count(host, "out_of_seq_request", 5000, 15000, 10);
	assert_why("packet_loss?");
	assert_says("from " TARGET);
	count(target, "rcvd_rnr_err", 5000, 15000, 10);
	count(host, "send_rnr_err", 5000, 15000, 10);
	assert_why("");
}

static void port_down(void **state)
{
	connect_two();
	ends(ours, 4900, "teardown");
	happens(host, 5000, "port_down", .port = cqs_known(1), .ongoing = true);
	assert_why("");

	connect_two();
	ends(ours, 4900, "unknown");
	fails(theirs, 9000, "retry_exc_err", "send");
	happens(host, 5000, "port_down", .port = cqs_known(1), .ongoing = true);
	assert_why("port_down");
	host->recording.events->events.at[2].port.value = 2;
	assert_why("peer_unreachable");
}

static void ports_down_together(void **state)
{
	connect_two();
	ends(ours, 4900, "unknown");
	ends(theirs, 4900, "unknown");
	happens(host, 5000, "port_down", .port = cqs_known(1), .ongoing = true);
	happens(target, 5100, "port_down", .port = cqs_known(1), .ongoing = true);
	assert_why("port_down");
	assert_says("at the same time");
}

static void device_removed(void **state)
{
	connect_two();
	ends(ours, 4999, "teardown");
	happens(host, 5000, "device_removed");
	assert_why("");
	host->recording.incidents.incidents.at->time_ns += MS(2);
	assert_why("device_removed");
}

static void qp_failed(void **state)
{
	connect_two();
	ends(ours, 5000, "unknown");
	happens_to(ours, 5001, "disconnected", .subject = "peer");
	assert_why("qp_failed");

	/* On iWARP that is how a peer's orderly close looks. */
	host->recording.incidents.incidents.at->info.connection = NULL;
	assert_why("");
}

static void a_later_connection_that_is_closed_in_order_is_no_consequence(void **state)
{
	connect_two();
	for (u64 round = 0, ms = 5000; round < 2; round++, ms += 4000) {
		struct qp *failing = new_qp(host, "initiator", 40 + round, ms - 500);
		struct qp *sibling = new_qp(host, "initiator", 50 + round, ms - 400);
		struct qp *later = new_qp(host, "initiator", 60 + round, ms + 1000);

		point_at(failing, TARGET, 140 + round, 1, 4420);
		point_at(sibling, TARGET, 150 + round, 2, 4420);
		point_at(later, TARGET, 160 + round, 3, 4420);
		fails(failing, ms, "loc_len_err", "send");
		ends(sibling, ms + 100, "teardown");
		ends(later, ms + 2000, "teardown");
		assert_why("request_failed");
		assert_says(round ? "40 requests flushed; 4 QPs" : "20 requests flushed; 2 QPs");
	}
}

static void rtrs_connects_again_under_another_owner(void **state)
{
	connect_two();
	ours->id.owner = "rtrs_core";
	fails(ours, 5000, "loc_len_err", "send");
	happens(host, 6000, "established", .owner = "other", .endpoints = ours->info.endpoints);
	happens(host, 7000, "established", .owner = "rtrs_client",
		.endpoints = ours->info.endpoints);
	assert_why("request_failed");
	assert_says("connected again after 2");
}

static void nothing_watched(void **state)
{
	struct cqs_glanced_qp *qp;

	host = new_box("host", HOST, 0);
	host->recording.devices.at->watched = false;
	host->recording.glance = copy_of(cqs_glance, .ports = host->recording.ports);
	host->recording.ports = (struct cqs_ports){};
	qp = cqs_list_add(pool, &host->recording.glance->qps);
	*qp = (struct cqs_glanced_qp){ { "rxe0", "initiator", .qpn = cqs_known(20) },
				       1,
				       .is_connected = true };
	assert_why("");
	assert_false(verdict.was_watching);
	qp->is_in_error = true;
	assert_why("qp_failed");
	host->recording.glance->ports.at->state = "down";
	assert_why("port_down");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		scene(a_working_connection_and_its_orderly_end_are_no_finding),
		scene(no_route),
		scene(connect_rejected),
		scene(connect_unanswered),
		scene(verb_failed),
		scene(post_refused),
		scene(key_that_was_valid),
		scene(key_invalidated),
		scene(key_deregistered),
		scene(key_access),
		scene(key_range),
		scene(key_unknown),
		scene(receive_too_small),
		scene(no_receives),
		scene(cq_not_polled_or_peer_unreachable),
		scene(the_peers_receives_prove_only_the_delivery_of_a_send),
		scene(cq_overrun),
		scene(a_slow_handler),
		scene(drain_stuck),
		scene(command_unanswered),
		scene(a_dead_path_explains_its_commands),
		scene(mtu),
		scene(lost_packets),
		scene(port_down),
		scene(ports_down_together),
		scene(device_removed),
		scene(qp_failed),
		scene(a_later_connection_that_is_closed_in_order_is_no_consequence),
		scene(rtrs_connects_again_under_another_owner),
		scene(nothing_watched),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
