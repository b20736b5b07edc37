// SPDX-License-Identifier: GPL-2.0
/* What can be said of a device that nothing has watched. */
#include "why/rules.h"
#include "why/signs.h"

#define WATCH_ADVICE "Nothing was recording. Run 'cqscope watch', repeat the test, and ask again."

static struct cqs_clue *clue_on(struct cqs_inquiry *inquiry, enum cqs_finding_code code,
				struct cqs_machine *machine, const char *device, u64 port)
{
	struct cqs_clue *clue = cqs_clue_of_machine(inquiry, code, machine, machine->now_ns);

	clue->port = port;
	clue->finding.device = device;
	clue->finding.advice = WATCH_ADVICE;
	cqs_clue_goes_on(clue);
	return clue;
}

static void look_at_port(struct cqs_inquiry *inquiry, struct cqs_machine *machine,
			 const struct cqs_port *port)
{
	static const struct {
		enum cqs_sign_kind kind;
		enum cqs_finding_code code;
		const char *what;
	} signs[] = {
		{ CQS_PEER_NOT_READY, CQS_FOUND_NO_RECEIVES,
		  "waits for a peer that has no receive" },
		{ CQS_NOT_READY, CQS_FOUND_NO_RECEIVES,
		  "turns messages away for want of a receive" },
		{ CQS_GAPS_AT_PEER, CQS_FOUND_PACKET_LOSS, "loses packets on their way out" },
		{ CQS_GAPS_HERE, CQS_FOUND_PACKET_LOSS, "loses packets on their way in" },
		{ CQS_RETRIES, CQS_FOUND_PEER_UNREACHABLE, "gets no acknowledgement in time" },
	};
	struct cqs_clue *clue;
	size_t nr_qps = 0;

	cqs_list_for_each(qp, &machine->recording->glance->qps)
		nr_qps += cqs_text_is(qp->id.device, port->device) && qp->port == port->number &&
			  (qp->is_connected || qp->is_in_error);
	if (nr_qps && !cqs_text_is(port->state, "active")) {
		clue = clue_on(inquiry, CQS_FOUND_PORT_DOWN, machine, port->device, port->number);
		cqs_clue_sign(clue, "%s %llu", port->device, port->number);
		cqs_clue_sum_up(clue, "port %llu of %s is not active, and has %s", port->number,
				port->device, cqs_counted(inquiry->pool, nr_qps, "QP"));
		cqs_clue_note(clue, "its state is %s", port->state);
		cqs_clue_advise(
			clue,
			"Check the cable, the switch's port, and whether something set the interface down.");
		return;
	}
	/* Two seconds cannot show that anything is stuck, and one rise is no pattern. */
	for (size_t i = 0; i < ARRAY_SIZE(signs); i++) {
		struct cqs_sign sign = cqs_sign_of(port, signs[i].kind, 0, ~0ULL);

		if (sign.move.count < 2)
			continue;
		clue = clue_on(inquiry, signs[i].code, machine, port->device, port->number);
		clue->finding.severity = "warning";
		cqs_clue_sign(clue, "%s", port->device);
		cqs_clue_sum_up(clue, "some QP on port %llu of %s %s", port->number, port->device,
				signs[i].what);
		cqs_sign_note(clue, machine, port, sign);
		return;
	}
}

void cqs_why_unwatched(struct cqs_inquiry *inquiry, struct cqs_machine *machine)
{
	const struct cqs_glance *glance = machine->recording->glance;

	if (!glance)
		return;
	cqs_list_for_each(port, &glance->ports)
		look_at_port(inquiry, machine, port);
	cqs_list_for_each(qp, &glance->qps) {
		const struct cqs_event about = { .device = qp->id.device,
						 .qpn = qp->id.qpn,
						 .time_ns = machine->now_ns };
		const struct cqs_end *known =
			cqs_fleet_end_of_event(inquiry->fleet, machine, &about);
		struct cqs_clue *clue;

		if (!qp->is_in_error || (known && known->is_live && known->incident))
			continue;
		clue = clue_on(inquiry, CQS_FOUND_QP_FAILED, machine, qp->id.device, qp->port);
		clue->finding.qpn = qp->id.qpn;
		clue->finding.owner = qp->id.owner;
		cqs_clue_sign(clue, "%s", qp->id.owner);
		cqs_clue_sum_up(clue, "%s on %s QP %llu is in the error state", qp->id.owner,
				qp->id.device, qp->id.qpn.value);
		cqs_clue_note(
			clue,
			"it was so at two looks %s apart; it has failed, or was closed and not destroyed",
			cqs_time_text(CQS_GLANCE_NS));
	}
}
