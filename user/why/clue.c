// SPDX-License-Identifier: GPL-2.0
#include "why/clue.h"

struct cqs_clue *cqs_clue_of_machine(struct cqs_inquiry *inquiry, enum cqs_finding_code code,
				     struct cqs_machine *machine, u64 time_ns)
{
	struct cqs_clue *clue = cqs_pool_alloc(inquiry->pool, sizeof(*clue));
	bool only_slows = code == CQS_FOUND_PACKET_LOSS || code == CQS_FOUND_SLOW_HANDLER;

	*clue = (struct cqs_clue){ inquiry, code, machine };
	clue->finding = (struct cqs_finding){
		.code = code == CQS_FOUND_NOTHING ? NULL : cqs_finding_codes[code],
		.severity = only_slows ? "warning" : "failure",
		.count = 1,
		.time_ns = time_ns,
		.host = machine->name,
		.details.last_time_ns = time_ns,
		.signature = "",
	};
	*cqs_list_add(inquiry->pool, &inquiry->clues) = clue;
	return clue;
}

void cqs_clue_goes_on(struct cqs_clue *clue)
{
	u64 now_ns = clue->end ? clue->end->now_ns : clue->machine->now_ns;

	clue->finding.details.ongoing = !clue->end || !cqs_process_has_ended(clue->end->process);
	clue->finding.details.last_time_ns = MAX(now_ns, clue->finding.time_ns);
}

static void place(struct cqs_clue *clue, const struct cqs_endpoints *ends)
{
	clue->finding.details.local_address = ends->local_address;
	clue->finding.details.remote_address = ends->remote_address;
}

struct cqs_clue *cqs_clue_of_event(struct cqs_inquiry *inquiry, enum cqs_finding_code code,
				   struct cqs_machine *machine, const struct cqs_event *event)
{
	struct cqs_clue *clue = cqs_clue_of_machine(inquiry, code, machine, event->time_ns);
	struct cqs_finding *finding = &clue->finding;

	clue->end = cqs_fleet_end_of_event(inquiry->fleet, machine, event);
	clue->port = event->port.value;
	finding->count = event->count;
	finding->device = event->device;
	finding->qpn = event->qpn;
	finding->owner = event->owner;
	finding->pid = event->pid;
	finding->details.last_time_ns = event->last_time_ns;
	if (event->endpoints || clue->end)
		place(clue, event->endpoints ?: &clue->end->at);
	if (event->ongoing)
		cqs_clue_goes_on(clue);
	return clue;
}

struct cqs_clue *cqs_clue_of_end(struct cqs_inquiry *inquiry, enum cqs_finding_code code,
				 const struct cqs_end *end, u64 time_ns)
{
	struct cqs_clue *clue = cqs_clue_of_machine(inquiry, code, end->machine, time_ns);
	struct cqs_finding *finding = &clue->finding;

	clue->end = end;
	clue->port = end->info->port.value;
	finding->device = end->id->device;
	finding->qpn = end->id->qpn;
	finding->owner = end->id->owner;
	finding->pid = end->id->pid;
	place(clue, &end->at);
	if (end->incident) {
		finding->details.incident = cqs_known(end->incident->id);
		finding->details.last_time_ns = MAX(end->incident->time_ns, time_ns);
	} else {
		cqs_clue_goes_on(clue);
	}
	return clue;
}

static struct cqs_caller with_frames(const struct cqs_inquiry *inquiry,
				     const struct cqs_machine *machine,
				     const struct cqs_caller *caller)
{
	struct cqs_caller copy = *caller;

	if (inquiry->options->fetch_frames)
		inquiry->options->fetch_frames(machine->recording, &cqs_caller_type, &copy);
	return copy;
}

void cqs_clue_show(struct cqs_clue *clue, const struct cqs_machine *machine,
		   const struct cqs_caller *caller, const char *role)
{
	struct cqs_party party = { role, machine->name, with_frames(clue->inquiry, machine, caller),
				   machine->recording };
	struct cqs_finding *finding = &clue->finding;

	if (!cqs_stack_depth(&party.caller.stack))
		return;
	if (!finding->details.parties.nr)
		finding->blamed = party.caller.stack;
	*cqs_list_add(clue->inquiry->pool, &finding->details.parties) = party;
}

void cqs_clue_ask_peer(struct cqs_clue *clue, const char *what)
{
	if (!clue->end || !clue->end->peer)
		cqs_clue_note(clue, "a capture from %s would tell %s",
			      clue->finding.details.remote_address ?: "the other end", what);
}

const char *cqs_function_of(const struct cqs_inquiry *inquiry, const struct cqs_machine *machine,
			    const struct cqs_caller *caller, const char *fallback)
{
	struct cqs_caller copy = with_frames(inquiry, machine, caller);
	const struct cqs_frame *frame = cqs_stack_consumer(&copy.stack);

	return frame ? frame->function : fallback;
}

const char *cqs_device_text(const struct cqs_inquiry *inquiry, const struct cqs_machine *machine,
			    const char *device)
{
	if (inquiry->fleet->machines.nr == 1)
		return device ?: "this machine";
	return device ? cqs_pool_format(inquiry->pool, "%s of %s", device, machine->name) :
			machine->name;
}

const char *cqs_end_text(const struct cqs_inquiry *inquiry, const struct cqs_end *end)
{
	return cqs_pool_format(
		inquiry->pool, "%s on %s QP %llu",
		end->process ? cqs_owner_text(inquiry->pool, end->id) : end->id->owner,
		cqs_device_text(inquiry, end->machine, end->id->device), end->id->qpn.value);
}

const char *cqs_peer_text(const struct cqs_inquiry *inquiry, const struct cqs_end *end)
{
	if (end->peer)
		return cqs_end_text(inquiry, end->peer);
	if (!end->at.remote_address || !*end->at.remote_address)
		return "the peer";
	return cqs_pool_format(inquiry->pool, "the peer at %s",
			       cqs_address_text(inquiry->pool, end->at.remote_address,
						end->at.remote_port));
}

const char *cqs_actor_text(const struct cqs_inquiry *inquiry, const struct cqs_machine *machine,
			   const struct cqs_event *event)
{
	const char *owner = event->owner ?: "a consumer";

	if (event->pid.is_known)
		owner = cqs_pool_format(inquiry->pool, "%s (process %llu)", owner,
					event->pid.value);
	if (!event->device && inquiry->fleet->machines.nr == 1)
		return owner;
	return cqs_pool_format(inquiry->pool, "%s on %s", owner,
			       cqs_device_text(inquiry, machine, event->device));
}

const char *cqs_bytes_text(struct cqs_pool *pool, u64 bytes)
{
	return cqs_pool_format(pool, "%llu byte%s", bytes, bytes == 1 ? "" : "s");
}

const char *cqs_request_text(struct cqs_pool *pool, const char *opcode,
			     const struct cqs_transfer *transfer)
{
	if (!opcode || !transfer->length.is_known)
		return opcode ?: "request";
	return cqs_pool_format(pool, "%s of %s", opcode,
			       cqs_bytes_text(pool, transfer->length.value));
}

const char *cqs_link_text(struct cqs_pool *pool, const char *one, const char *other)
{
	one = one ?: "?";
	other = other ?: "?";
	return strcmp(one, other) < 0 ? cqs_pool_format(pool, "%s %s", one, other) :
					cqs_pool_format(pool, "%s %s", other, one);
}
