// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "model/port.h"

static const struct cqs_type cqs_move_type =
	CQS_TYPE(cqs_move, CQS_VALUE(cqs_move, time_ns, "time", CQS_A_TIME, CQS_DATE),
		 CQS_VALUE(cqs_move, last_time_ns, "last_time", CQS_A_LAST_TIME, CQS_DATE),
		 CQS_VALUE(cqs_move, count, "count", CQS_A_COUNT));

const struct cqs_type cqs_port_counter_type =
	CQS_TYPE(cqs_port_counter, CQS_VALUE(cqs_port_counter, name, "name", CQS_A_NAME),
		 CQS_VALUE(cqs_port_counter, value, "value", CQS_A_VALUE),
		 CQS_LIST(cqs_port_counter, moves, "moves", CQS_A_MOVES, cqs_move));

const struct cqs_type cqs_port_type =
	CQS_TYPE(cqs_port, CQS_VALUE(cqs_port, device, "device", CQS_A_DEVICE),
		 CQS_VALUE(cqs_port, number, "port", CQS_A_PORT),
		 CQS_VALUE(cqs_port, watched, "watched", CQS_A_WATCHED),
		 CQS_VALUE(cqs_port, state, "state", CQS_A_STATE),
		 CQS_VALUE(cqs_port, mtu, "mtu", CQS_A_MTU),
		 CQS_VALUE(cqs_port, netdev, "netdev", CQS_A_NETDEV, CQS_OPTIONAL),
		 CQS_VALUE(cqs_port, netdev_mtu, "netdev_mtu", CQS_A_NETDEV_MTU),
		 CQS_VALUE(cqs_port, since_ns, "since", CQS_A_SINCE, CQS_DATE),
		 CQS_VALUE(cqs_port, time_ns, "time", CQS_A_TIME, CQS_DATE),
		 CQS_LIST(cqs_port, counters, "counters", 0, cqs_port_counter));

const struct cqs_type cqs_moved_counter_type =
	CQS_TYPE(cqs_moved_counter, CQS_VALUE(cqs_moved_counter, device, "device", 0),
		 CQS_VALUE(cqs_moved_counter, port, "port", 0),
		 CQS_VALUE(cqs_moved_counter, name, "name", 0),
		 CQS_INLINE(cqs_moved_counter, move, 0, cqs_move));

const struct cqs_type cqs_silence_type =
	CQS_TYPE(cqs_silence, CQS_VALUE(cqs_silence, packets_sent, "packets_sent", 0),
		 CQS_VALUE(cqs_silence, packets_received, "packets_received", 0),
		 CQS_VALUE(cqs_silence, duration_ns, "duration_ns", 0));

/* The pairs of counters that count all of a port's packets. */
static const struct {
	const char *sent, *received;
} packet_counters[] = {
	{ "sent_pkts", "rcvd_pkts" }, /* rxe */
	{ "port_xmit_packets", "port_rcv_packets" }, /* InfiniBand's own */
	{ "tx_pkts", "rx_pkts" }, /* bnxt_re, efa */
	{ "hw_tx_packets_cnt", "hw_rx_packets_cnt" }, /* erdma */
};

struct cqs_port *cqs_port_find(const struct cqs_ports *ports, const char *device, u64 number)
{
	for (size_t i = ports->nr; device && i--;) {
		if (ports->at[i].number == number && !strcmp(ports->at[i].device, device))
			return &ports->at[i];
	}
	return NULL;
}

struct cqs_move cqs_counter_moves(const struct cqs_port_counter *counter, u64 from_ns, u64 to_ns)
{
	struct cqs_move sum = {};

	cqs_list_for_each(move, &counter->moves) {
		if (move->last_time_ns <= from_ns || move->time_ns > to_ns)
			continue;
		if (!sum.count)
			sum.time_ns = move->time_ns;
		sum.last_time_ns = move->last_time_ns;
		sum.count += move->count;
	}
	return sum;
}

struct cqs_moved_counters cqs_ports_moved(struct cqs_pool *pool, const struct cqs_ports *ports,
					  const char *device, u64 from_ns, u64 to_ns)
{
	struct cqs_moved_counters moved = {};

	cqs_list_for_each(port, ports) {
		if (device && strcmp(port->device, device) != 0)
			continue;
		cqs_list_for_each(counter, &port->counters) {
			struct cqs_move move = cqs_counter_moves(counter, from_ns, to_ns);

			if (move.count)
				*cqs_list_add(pool, &moved) =
					(struct cqs_moved_counter){ port->device, port->number,
								    counter->name, move };
		}
	}
	return moved;
}

static const struct cqs_port_counter *find_counter(const struct cqs_port *port, const char *name)
{
	cqs_list_for_each(counter, &port->counters) {
		if (!strcmp(counter->name, name))
			return counter;
	}
	return NULL;
}

struct cqs_silence *cqs_port_silence(struct cqs_pool *pool, const struct cqs_port *port,
				     u64 from_ns)
{
	const struct cqs_port_counter *sent = NULL, *received = NULL;
	struct cqs_silence silence = {};
	u64 silent_ns;

	for (size_t i = 0; i < ARRAY_SIZE(packet_counters) && !(sent && received); i++) {
		sent = find_counter(port, packet_counters[i].sent);
		received = find_counter(port, packet_counters[i].received);
	}
	if (!sent || !received)
		return NULL;
	silent_ns = received->moves.nr ? received->moves.at[received->moves.nr - 1].last_time_ns :
					 port->since_ns.value;
	cqs_list_for_each(move, &sent->moves) {
		if (move->time_ns >= silent_ns && move->last_time_ns > from_ns)
			silence.packets_sent += move->count;
	}
	if (!silence.packets_sent || port->time_ns.value < silent_ns)
		return NULL;
	silence.duration_ns = port->time_ns.value - silent_ns;
	return cqs_pool_copy(pool, &silence, sizeof(silence));
}
