// SPDX-License-Identifier: GPL-2.0
/* The way between two QPs: dead, lossy or too narrow, or with its port or device gone. */
#include "why/failure.h"
#include "why/signs.h"

/* The largest path MTU whose packets fit Ethernet without jumbo frames. */
#define PLAIN_MTU 1024

/* A stall of a CPU makes timeouts and duplicates, but no gaps. One burst is no pattern either. */
#define MIN_GAPS 3
#define MIN_LOSSY_NS (5 * NSEC_PER_SEC / 2)

/* How long a removed device is blamed for what fails, unless it comes back sooner. */
#define REMOVAL_BEARS_FOR (60 * NSEC_PER_SEC)

static const struct cqs_port *narrower_port(const struct cqs_end *end, u64 mtu)
{
	const struct cqs_port *port = end ? cqs_port_of(end) : NULL;

	return port && port->mtu.is_known && port->mtu.value < mtu ? port : NULL;
}

bool cqs_why_mtu(struct cqs_inquiry *inquiry, const struct cqs_end *end, u64 since_ns,
		 const char *what)
{
	u64 mtu = MAX(end->info->mtu.value, end->peer ? end->peer->info->mtu.value : 0);
	const struct cqs_end *narrow = narrower_port(end, mtu) ? end : end->peer;
	const struct cqs_port *port = narrower_port(narrow, mtu);
	const char *device;
	struct cqs_clue *clue;

	if (!port)
		return false;
	device = cqs_device_text(inquiry, narrow->machine, port->device);
	clue = cqs_clue_of_end(inquiry, CQS_FOUND_MTU, end, since_ns);
	cqs_clue_sign(clue, "%s %llu", device, port->number);
	cqs_clue_sum_up(
		clue,
		"the connection of %s has a path MTU of %llu, but port %llu of %s takes only %llu",
		cqs_end_text(inquiry, end), mtu, port->number, device, port->mtu.value);
	cqs_clue_note(clue, "%s", what);
	if (port->netdev && port->netdev_mtu.is_known)
		cqs_clue_note(
			clue,
			"that port's interface, %s, has an MTU of %llu, so longer packets are dropped",
			port->netdev, port->netdev_mtu.value);
	cqs_clue_advise(
		clue,
		"Give the interfaces at both ends the same MTU, and connect again. The side that connects chooses the path MTU from its own port alone.");
	return true;
}

/*
 * A peer that had failed itself is no cause, nor is one that was still there for the first retries.
 * The end of a process is noticed a moment after that of its QPs.
 */
static bool went_first(const struct cqs_clue *clue, const struct cqs_end *peer)
{
	u64 from_ns = clue->finding.time_ns, wait_ns = clue->finding.details.last_time_ns - from_ns;
	struct cqs_moment latest = {
		clue->machine, from_ns + MIN(peer->incident ? wait_ns / 2 : wait_ns, CQS_SAMPLE_LAG)
	};

	if (peer->incident && !cqs_incident_is(peer->incident, "teardown"))
		return false;
	return !cqs_surely_before(latest,
				  (struct cqs_moment){ peer->machine,
						       peer->incident ? peer->incident->time_ns :
									peer->now_ns });
}

static bool note_dead_peer(struct cqs_clue *clue)
{
	const struct cqs_end *end = clue->end, *peer = end->peer;
	struct cqs_pool *pool = clue->inquiry->pool;

	if (!peer || !cqs_process_has_ended(peer->process) || !went_first(clue, peer))
		return false;
	cqs_clue_note(clue, "the other end's process, %s, %s at %s%s",
		      cqs_owner_text(pool, peer->id), cqs_process_fate(pool, peer->process),
		      cqs_date_text(peer->now_ns),
		      peer->incident ? ", after closing its QP" : ", with its QP still open");
	if (peer->machine != end->machine &&
	    !cqs_surely_before((struct cqs_moment){ peer->machine, peer->now_ns },
			       (struct cqs_moment){ end->machine,
						    clue->finding.details.last_time_ns }))
		cqs_clue_note(clue, "the two clocks cannot show that this came first");
	cqs_clue_advise(
		clue,
		"A QP answers nothing once its process has ended, so find out why that ended. If it only ended because this connection had stalled, check the path in both directions.");
	return true;
}

/* The unmatched ends of programs that have these two QP numbers. */
struct namesakes {
	struct cqs_end **at;
	size_t nr;
};

static struct namesakes *namesakes_of(const struct cqs_inquiry *inquiry, u64 qpn, u64 peer_qpn)
{
	static const char index;
	void **slot =
		cqs_pool_slot(inquiry->pool, &index, (u64[]){ qpn, peer_qpn }, 2 * sizeof(u64));

	*slot = *slot ?: cqs_pool_alloc(inquiry->pool, sizeof(struct namesakes));
	return *slot;
}

static bool is_unmatched(const struct cqs_end *end)
{
	return end->process && !end->peer && end->info->connection && end->at.local_address &&
	       end->at.remote_address;
}

static void index_unmatched(const struct cqs_inquiry *inquiry)
{
	static const char index;
	void **done = cqs_pool_slot(inquiry->pool, &index, NULL, 0);

	for (size_t i = 0; !*done && i < inquiry->fleet->ends.nr; i++) {
		struct cqs_end *end = inquiry->fleet->ends.at[i];

		if (is_unmatched(end))
			*cqs_list_add(inquiry->pool,
				      namesakes_of(inquiry, end->id->qpn.value,
						   end->info->connection->peer_qpn.value)) = end;
	}
	*done = done;
}

/* Two QPs that name each other, and agree on one of the two addresses, were meant as a pair. */
static bool note_wrong_gid(struct cqs_clue *clue)
{
	const struct cqs_end *end = clue->end, *astray, *target, *other = NULL;
	const struct namesakes *others;
	size_t nr = 0;

	if (!is_unmatched(end))
		return false;
	index_unmatched(clue->inquiry);
	others = namesakes_of(clue->inquiry, end->info->connection->peer_qpn.value,
			      end->id->qpn.value);
	for (size_t i = 0; i < others->nr && nr < 2; i++) {
		if (cqs_text_is(others->at[i]->at.remote_address, end->at.local_address) !=
		    cqs_text_is(others->at[i]->at.local_address, end->at.remote_address)) {
			other = others->at[i];
			nr++;
		}
	}
	if (nr != 1 || other == end)
		return false;
	astray = cqs_text_is(other->at.remote_address, end->at.local_address) ? end : other;
	target = astray == end ? other : end;
	cqs_clue_note(clue,
		      "%s sends to %s, but %s, which seems to be its peer, has the address %s",
		      cqs_end_text(clue->inquiry, astray), astray->at.remote_address,
		      cqs_end_text(clue->inquiry, target), target->at.local_address);
	cqs_clue_advise(
		clue,
		"Check the GID that each end gives the other, and that it is the one at the GID index which that end uses itself. 'ibv_devinfo -v' lists them.");
	return true;
}

static void note_path(struct cqs_clue *clue, const struct cqs_transfer *transfer)
{
	const struct cqs_end *end = clue->end, *peer = end->peer;
	const struct cqs_port *port = cqs_port_of(end);
	u64 from_ns = clue->finding.time_ns, to_ns = clue->finding.details.last_time_ns;
	u64 mtu = end->info->mtu.value;
	struct cqs_silence *silence = NULL;

	cqs_sign_note(clue, end->machine, port, cqs_sign_of(port, CQS_RETRIES, from_ns, to_ns));
	if (port && clue->finding.details.ongoing)
		silence = cqs_port_silence(clue->inquiry->pool, port, from_ns);
	if (silence)
		cqs_clue_note(clue, "that port has sent %s, and nothing has arrived on it for %s",
			      cqs_counted(clue->inquiry->pool, silence->packets_sent, "packet"),
			      cqs_time_text(silence->duration_ns));
	if (mtu)
		cqs_clue_note(
			clue, "the path MTU is %llu%s", mtu,
			port && port->netdev && MIN(mtu, transfer->length.value) > PLAIN_MTU ?
				", so this request needs jumbo frames all the way, which shorter ones do not" :
				"");
	if (note_dead_peer(clue) || note_wrong_gid(clue))
		return;
	if (peer && peer->incident &&
	    cqs_surely_before((struct cqs_moment){ peer->machine, peer->incident->time_ns },
			      (struct cqs_moment){ end->machine, from_ns }))
		cqs_clue_note(
			clue,
			"%s had gone to the error state before that, where a QP answers nothing",
			cqs_end_text(clue->inquiry, peer));
	else if (peer && !peer->incident && peer->state)
		cqs_clue_note(clue, "the other end, %s, %s in the state %s",
			      cqs_end_text(clue->inquiry, peer),
			      cqs_process_has_ended(peer->process) ? "was until its end" : "is",
			      peer->state);
	cqs_clue_ask_peer(clue, "whether its QP still existed, and whether the packets arrived");
	cqs_clue_advise(
		clue,
		"Check that the other machine and its QP are still there, and then the path in both directions: links, routes, VLANs, firewalls (RoCE uses UDP port 4791) and the MTU of every hop.%s",
		end->process && !end->at.side ?
			" If nothing has ever got through, check what the two programs exchanged: the GID and its index, the QP number and the PSN." :
			"");
}

static const char *peer_address(const struct cqs_end *end)
{
	return end->at.remote_address && *end->at.remote_address ? end->at.remote_address :
								   "its peer";
}

bool cqs_why_retries_ran_out(struct cqs_inquiry *inquiry, const struct cqs_end *end)
{
	const struct cqs_connection *connection = end->info->connection;
	const struct cqs_cause *cause = end->incident->cause;
	const struct cqs_port *port = cqs_port_of(end);
	struct cqs_clue *clue;

	if (!cqs_text_is(cause->status, "retry_exc_err") &&
	    !cqs_text_is(cause->status, "resp_timeout_err"))
		return false;
	clue = cqs_failure_clue(inquiry, CQS_FOUND_PEER_UNREACHABLE, end);
	cqs_clue_sum_up(clue, "%s got no acknowledgement from %s, and gave up",
			cqs_end_text(inquiry, end), peer_address(end));
	if (connection && connection->retry_cnt.is_known && cause->age_ns.is_known)
		cqs_clue_note(clue, "that was %s after the %spost, with a retry_cnt of %llu",
			      cqs_time_text(cause->age_ns.value),
			      cause->nr_alike.value ? "oldest's " : "",
			      connection->retry_cnt.value);
	if (cause->opcode && cqs_opcode_takes_a_receive(cause->opcode) &&
	    cqs_sign_note(clue, end->machine, port,
			  cqs_sign_of(port, CQS_PEER_NOT_READY, clue->finding.time_ns,
				      end->incident->time_ns)))
		cqs_clue_note(
			clue,
			"if those were this QP's, the cause is a peer without receives: some drivers use up their retries on that too");
	note_path(clue, cause->nr_alike.value ? &(struct cqs_transfer){} : &cause->transfer);
	cqs_failure_show_poster(clue);
	return true;
}

bool cqs_why_no_acknowledgement(struct cqs_inquiry *inquiry, const struct cqs_stall *stall)
{
	const struct cqs_end *end = stall->end;
	struct cqs_sign retries =
		cqs_sign_of(cqs_port_of(end), CQS_RETRIES, stall->since_ns, stall->until_ns);
	struct cqs_clue *clue;

	/* It may have lain in a CQ that is polled only on demand, which is no longer known. */
	if (!retries.move.count && (!stall->group || stall->group->group.idle))
		return false;
	clue = cqs_stall_clue(inquiry, CQS_FOUND_PEER_UNREACHABLE, stall);
	note_path(clue, stall->group ? &stall->group->group.oldest : &(struct cqs_transfer){});
	cqs_stall_show_poster(clue, stall);
	if (retries.move.count) {
		cqs_clue_sum_up(clue, "%s %s no acknowledgement from %s",
				cqs_end_text(inquiry, end), stall->group ? "gets" : "got",
				peer_address(end));
		return true;
	}
	cqs_clue_sum_up(clue,
			"a request of %s to %s does not complete, for a reason that was not seen",
			cqs_end_text(inquiry, end), peer_address(end));
	cqs_clue_note(
		clue,
		retries.is_counted ?
			"its port has counted no retry, so the adapter may be stuck, or waiting with a very long timeout" :
			"its port counts no retries, so a dead path, a peer without receives and a stuck adapter all fit");
	return true;
}

/* Of its QPs, the peers' addresses if they are @remote, or else its own. */
static struct cqs_texts addresses_on(const struct cqs_inquiry *inquiry,
				     const struct cqs_machine *machine, const struct cqs_port *port,
				     bool remote)
{
	struct cqs_texts addresses = {};

	cqs_list_for_each(each, &machine->ends) {
		const char *address = remote ? (*each)->at.remote_address :
					       (*each)->at.local_address;

		if (address && *address && cqs_port_of(*each) == port)
			cqs_texts_add_once(inquiry->pool, &addresses, address);
	}
	return addresses;
}

static void lossy(struct cqs_inquiry *inquiry, struct cqs_machine *machine,
		  const struct cqs_port *port, enum cqs_sign_kind kind)
{
	u64 from_ns = inquiry->options->since_ns, to_ns = machine->now_ns;
	struct cqs_sign gaps = cqs_sign_of(port, kind, from_ns, to_ns);
	bool is_sender = kind == CQS_GAPS_AT_PEER;
	struct cqs_texts own, peers;
	const char *here, *there;
	struct cqs_clue *clue;

	/* A receiver that is not ready drops what follows, which then looks like a gap. */
	if (gaps.move.count < MIN_GAPS ||
	    gaps.move.last_time_ns - gaps.move.time_ns < MIN_LOSSY_NS ||
	    cqs_sign_of(port, is_sender ? CQS_PEER_NOT_READY : CQS_NOT_READY, gaps.move.time_ns,
			gaps.move.last_time_ns)
		    .move.count)
		return;
	own = addresses_on(inquiry, machine, port, false);
	peers = addresses_on(inquiry, machine, port, true);
	here = cqs_device_text(inquiry, machine, port->device);
	here = own.nr == 1 ? cqs_pool_format(inquiry->pool, "%s (%s)", *own.at, here) : here;
	there = peers.nr == 1 ? *peers.at : "its peers";

	clue = cqs_clue_of_machine(inquiry, CQS_FOUND_PACKET_LOSS, machine, gaps.move.time_ns);
	clue->port = port->number;
	clue->finding.device = port->device;
	clue->finding.details.last_time_ns = gaps.move.last_time_ns;
	clue->finding.details.local_address = own.nr == 1 ? *own.at : NULL;
	clue->finding.details.remote_address = peers.nr == 1 ? *peers.at : NULL;
	/* The two ends of one lossy path sign alike. */
	if (own.nr == 1 && peers.nr == 1)
		cqs_clue_sign(clue, "%s %s", is_sender ? *own.at : there,
			      is_sender ? there : *own.at);
	else
		cqs_clue_sign(clue, "%s %llu %d", here, port->number, is_sender);
	cqs_clue_sum_up(clue, "packets are lost on the way from %s to %s", is_sender ? here : there,
			is_sender ? there : here);
	cqs_sign_note(clue, machine, port, gaps);
	cqs_sign_note(clue, machine, port,
		      cqs_sign_of(port, is_sender ? CQS_RETRIES : CQS_DUPLICATES, gaps.move.time_ns,
				  to_ns));
	cqs_clue_advise(
		clue,
		"Look for drops on the switches and the interfaces in that direction. RoCE needs flow control (PFC, or ECN) wherever a burst can overflow a buffer. A path that reorders packets, such as a round-robin bond, is counted in the same way.");
}

void cqs_why_packet_loss(struct cqs_inquiry *inquiry, struct cqs_machine *machine)
{
	cqs_list_for_each(port, &machine->recording->ports) {
		lossy(inquiry, machine, port, CQS_GAPS_AT_PEER);
		lossy(inquiry, machine, port, CQS_GAPS_HERE);
	}
}

/* The next event of @type on the same device and port, or NULL. */
static const struct cqs_event *next_on_port(const struct cqs_machine *machine,
					    const struct cqs_event *event, enum cqs_event_type type)
{
	const struct cqs_event_list *log = cqs_machine_events(machine);

	for (const struct cqs_event *next = event; next < log->at + log->nr; next++) {
		if (cqs_event_type_of(next) == type && cqs_text_is(next->device, event->device) &&
		    next->port.value == event->port.value)
			return next;
	}
	return NULL;
}

static size_t count_cut_off(const struct cqs_clue *clue)
{
	size_t nr = 0;

	cqs_list_for_each(each, &clue->machine->ends) {
		const struct cqs_end *end = *each;

		nr += end->is_live && cqs_text_is(end->state, "rts") &&
		      !(cqs_process_has_ended(end->process) &&
			end->now_ns < clue->finding.time_ns) &&
		      cqs_text_is(end->id->device, clue->finding.device) &&
		      (end->info->port.value ?: clue->port) == clue->port;
	}
	return nr;
}

static void port_down(struct cqs_clue *clue, const struct cqs_event *event, const char *device)
{
	const struct cqs_event *up = next_on_port(clue->machine, event, CQS_EVENT_PORT_UP);
	size_t nr = event->ongoing ? count_cut_off(clue) : 0;

	cqs_clue_sum_up(clue, "port %llu of %s went down", clue->port, device);
	cqs_clue_note(clue, "%s", event->text);
	if (up && !event->ongoing) {
		cqs_clue_note(clue, "it was active again after %s",
			      cqs_time_text(up->time_ns - event->time_ns));
		clue->finding.details.last_time_ns = MAX(up->last_time_ns, event->last_time_ns);
	}
	if (nr) {
		cqs_clue_note(clue, "it has cut off %s",
			      cqs_counted(clue->inquiry->pool, nr, "connected QP"));
		clue->needs_victim = event->ongoing_ns.value < clue->inquiry->options->stuck_ns;
	}
	cqs_clue_advise(
		clue,
		"Check the cable, the switch's port, and whether something set the interface down.");
}

/* A port or a device that goes while nothing uses it is nobody's failure. */
void cqs_why_outage(struct cqs_inquiry *inquiry, struct cqs_machine *machine,
		    const struct cqs_event *event)
{
	bool is_port = cqs_event_type_of(event) == CQS_EVENT_PORT_DOWN;
	struct cqs_clue *clue = cqs_clue_of_event(
		inquiry, is_port ? CQS_FOUND_PORT_DOWN : CQS_FOUND_DEVICE_REMOVED, machine, event);
	const char *device = cqs_device_text(inquiry, machine, event->device);
	const struct cqs_event *back;

	clue->needs_victim = true;
	cqs_clue_sign(clue, "%s %llu", device, clue->port);
	if (is_port) {
		port_down(clue, event, device);
		return;
	}
	back = next_on_port(machine, event, CQS_EVENT_DEVICE_ADDED);
	clue->bears_until_ns = back ? MAX(back->last_time_ns, event->last_time_ns) :
				      event->last_time_ns + REMOVAL_BEARS_FOR;
	if (cqs_event_type_of(event) == CQS_EVENT_ASYNC_EVENT) {
		cqs_clue_sum_up(clue, "the device %s failed as a whole", device);
		cqs_clue_advise(clue,
				"The kernel's log has what the driver or the firmware reported.");
	} else {
		cqs_clue_sum_up(clue, "the device %s was removed while it was in use", device);
		cqs_clue_advise(
			clue,
			"Find out what removed it: an unloaded driver, 'rdma link delete', a deleted interface, or a reset of the adapter.");
	}
	cqs_clue_note(clue, "%s", event->text);
	if (back)
		cqs_clue_note(clue, "a device of that name was added %s later",
			      cqs_time_text(back->time_ns - event->time_ns));
}
