// SPDX-License-Identifier: GPL-2.0
#include "why/signs.h"

static const struct counter {
	const char *name;
	enum cqs_sign_kind kind;
} counters[] = {
	/* rxe */
	{ "completer_retry_err", CQS_RETRIES },
	{ "rcvd_seq_err", CQS_GAPS_AT_PEER },
	{ "out_of_seq_request", CQS_GAPS_HERE },
	{ "duplicate_request", CQS_DUPLICATES }, /* mlx5 too */
	{ "rcvd_rnr_err", CQS_PEER_NOT_READY },
	{ "send_rnr_err", CQS_NOT_READY },
	/* mlx5 */
	{ "local_ack_timeout_err", CQS_RETRIES },
	{ "roce_adp_retrans", CQS_RETRIES },
	{ "packet_seq_err", CQS_GAPS_AT_PEER },
	{ "out_of_sequence", CQS_GAPS_HERE },
	{ "rnr_nak_retry_err", CQS_PEER_NOT_READY },
	{ "out_of_buffer", CQS_NOT_READY }, /* bnxt_re too */
	/* bnxt_re */
	{ "to_retransmits", CQS_RETRIES },
	{ "seq_err_naks_rcvd", CQS_GAPS_AT_PEER },
	{ "oos_drop_count", CQS_GAPS_HERE },
	{ "dup_req", CQS_DUPLICATES },
	{ "rnr_naks_rcvd", CQS_PEER_NOT_READY },
	{ "rx_out_of_buffer", CQS_NOT_READY },
	/* irdma and cxgb4, for iWARP */
	{ "tcpRetransSegs", CQS_RETRIES },
	{ "ip4RetransSegs", CQS_RETRIES },
	{ "ip6RetransSegs", CQS_RETRIES },
};

static const char *const meanings[] = {
	[CQS_RETRIES] = "requests were sent again",
	[CQS_GAPS_AT_PEER] = "a peer missed packets from it",
	[CQS_GAPS_HERE] = "packets to it went missing",
	[CQS_DUPLICATES] = "packets arrived twice",
	[CQS_PEER_NOT_READY] = "a peer had no receive",
	[CQS_NOT_READY] = "it had no receive for a message",
};

static const struct counter *find(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(counters); i++) {
		if (!strcmp(counters[i].name, name))
			return &counters[i];
	}
	return NULL;
}

bool cqs_counter_is_a_sign(const char *name)
{
	return find(name);
}

struct cqs_sign cqs_sign_of(const struct cqs_port *port, enum cqs_sign_kind kind, u64 from_ns,
			    u64 to_ns)
{
	struct cqs_sign sign = {};

	for (size_t i = 0; port && i < port->counters.nr; i++) {
		const struct cqs_port_counter *each = &port->counters.at[i];
		const struct counter *known = find(each->name);
		struct cqs_move move;

		if (!known || known->kind != kind)
			continue;
		sign.is_counted = true;
		move = cqs_counter_moves(each, from_ns, to_ns);
		if (move.count > sign.move.count) {
			sign.name = known->name;
			sign.move = move;
		}
	}
	return sign;
}

const struct cqs_port *cqs_port_of(const struct cqs_end *end)
{
	return cqs_port_find(&end->machine->recording->ports, end->id->device,
			     end->info->port.value ?: 1);
}

bool cqs_sign_note(struct cqs_clue *clue, const struct cqs_machine *machine,
		   const struct cqs_port *port, struct cqs_sign sign)
{
	if (sign.move.count)
		cqs_clue_note(clue, "%s rose by %s in %s on port %llu of %s, for all its QPs: %s",
			      sign.name, cqs_count_text(sign.move.count),
			      cqs_time_text(sign.move.last_time_ns - sign.move.time_ns),
			      port->number, cqs_device_text(clue->inquiry, machine, port->device),
			      meanings[find(sign.name)->kind]);
	return sign.move.count;
}
