// SPDX-License-Identifier: GPL-2.0
/* Why an access through a memory key was refused. */
#include <ctype.h>

#include "why/failure.h"

/* The key that a failed request used, on the machine that owns it. */
struct use {
	struct cqs_inquiry *inquiry;
	const struct cqs_end *end;
	const struct cqs_cause *cause;
	bool is_remote;
	u64 wanted;
	struct cqs_optional_number place;
	const struct cqs_end *holder; /* the QP on the key's side; may be NULL */
	const struct cqs_machine *machine; /* NULL if that is in no recording */
	const char *device;
	bool is_partial;
	const struct cqs_region *region;
	const struct cqs_key *key;
};

static struct cqs_moment posted_at(const struct use *use)
{
	return (struct cqs_moment){ use->end->machine, cqs_failure_posted_ns(use->end->incident) };
}

static struct cqs_moment failed_at(const struct use *use)
{
	return (struct cqs_moment){ use->end->machine, use->end->incident->time_ns };
}

static struct cqs_moment done_at(const struct use *use, const struct cqs_region_change *change)
{
	return (struct cqs_moment){ use->machine, change->time_ns };
}

/* An index is given out again, so take the last region that is not surely younger than the failure. */
static void find_on_peer(struct use *use)
{
	const struct cqs_recording *recording = use->holder->machine->recording;
	const struct cqs_region_totals *totals = recording->stat.regions;
	const struct cqs_process *process = use->holder->process;

	if (process && !process->unrecorded) {
		use->machine = use->holder->machine;
		use->device = use->holder->id->device;
		use->is_partial = cqs_process_has_gap(process) || (totals && totals->dropped);
	}
	for (size_t i = 0; !process && totals && i < totals->devices.nr; i++) {
		if (cqs_text_is(totals->devices.at[i].device, use->holder->id->device)) {
			use->machine = use->holder->machine;
			use->device = use->holder->id->device;
			use->is_partial = totals->devices.at[i].partial;
		}
	}
	cqs_list_for_each(region, &recording->regions) {
		if (!use->machine || region->index != use->wanted >> 8 ||
		    region->process.value != (process ? process->id : 0) ||
		    !cqs_text_is(region->device, use->device) ||
		    (region->created &&
		     cqs_surely_before(failed_at(use), done_at(use, region->created))))
			continue;
		if (!use->region || cqs_region_find_key(region, use->wanted) ||
		    !cqs_region_find_key(use->region, use->wanted))
			use->region = region;
	}
}

static bool find_use(struct use *use)
{
	const struct cqs_key_trace *trace = use->end->incident->key;
	const char *status = use->cause->status;

	if (!trace)
		return false;
	use->is_remote = cqs_text_is(trace->side, "remote");
	if (use->is_remote ? !strstr(status, "rem_") :
			     !strstr(status, "prot") && !strstr(status, "access"))
		return false;
	use->wanted = trace->key;
	use->place = use->is_remote ? use->cause->transfer.remote_place :
				      use->cause->transfer.local_place;
	use->holder = use->is_remote ? use->end->peer : use->end;
	/* Only the module sees both ends of a connection, and so can trace the peer's key itself. */
	if (use->holder && use->is_remote &&
	    (use->holder->machine != use->end->machine || use->holder->process ||
	     use->end->process)) {
		find_on_peer(use);
	} else if (trace->device) {
		use->machine = use->end->machine;
		use->device = trace->device;
		use->is_partial = trace->partial;
		use->region = trace->region;
	}
	use->key = use->region ? cqs_region_find_key(use->region, use->wanted) : NULL;
	return true;
}

static const char *verb_of(const struct use *use)
{
	const char *opcode = use->cause->opcode ?: "";

	if (!use->is_remote || !*opcode)
		return "reached memory";
	if (strstr(opcode, "rdma_read"))
		return "read";
	return strstr(opcode, "rdma_write") ?
		       "wrote" :
		       cqs_pool_format(use->inquiry->pool, "posted %s", opcode);
}

/* NULL if the opcode needs no right that could be missing. */
static const char *right_needed(const struct use *use)
{
	const char *opcode = use->cause->opcode ?: "";

	if (!use->is_remote)
		return cqs_opcode_is_receive(opcode) || strstr(opcode, "rdma_read") ?
			       "local_write" :
			       NULL;
	if (strstr(opcode, "atomic_") && !strstr(opcode, "write"))
		return "remote_atomic";
	if (strstr(opcode, "rdma_read"))
		return "remote_read";
	return strstr(opcode, "write") ? "remote_write" : NULL;
}

static const char *when(const struct use *use, const struct cqs_region_change *change)
{
	struct cqs_moment done = done_at(use, change), failed = failed_at(use);

	if (!cqs_surely_before(done, failed))
		return "at a time that the two clocks cannot place against the failure";
	return cqs_pool_format(use->inquiry->pool, "%s%s before the failure",
			       done.machine == failed.machine ? "" : "about ",
			       cqs_time_text(cqs_common_ns(failed) - cqs_common_ns(done)));
}

static const char *owner_text(const struct use *use)
{
	return cqs_pool_format(use->inquiry->pool, "%s on %s", use->region->owner,
			       cqs_device_text(use->inquiry, use->machine, use->device));
}

static void tell_change(struct cqs_clue *clue, const struct use *use,
			const struct cqs_region_change *change, const char *what)
{
	const char *function = cqs_function_of(use->inquiry, use->machine, &change->caller, NULL);

	cqs_clue_note(clue, "%s %s %s%s%s", owner_text(use), what, when(use, change),
		      function ? ", in " : "", function ?: "");
	cqs_clue_show(clue, use->machine, &change->caller,
		      cqs_clue_format(clue, "%s %s", use->region->owner, what));
}

static void tell_registration(struct cqs_clue *clue, const struct use *use)
{
	const struct cqs_key *key = use->key;

	tell_change(clue, use, &key->registered, "registered that key");
	cqs_clue_note(clue, "it covered %s, and allowed %s",
		      key->length ? cqs_bytes_text(use->inquiry->pool, key->length) : "all memory",
		      *key->access ? key->access : "only local reads");
}

static struct cqs_clue *begin(const struct use *use, enum cqs_finding_code code, const char *how,
			      const struct cqs_region_change *blamed)
{
	struct cqs_clue *clue = cqs_failure_clue(use->inquiry, code, use->end);

	cqs_clue_sum_up(clue, "%s %s %s", cqs_end_text(use->inquiry, use->end), verb_of(use), how);
	cqs_clue_sign(clue, "%s %s", use->end->id->owner,
		      blamed ? cqs_function_of(use->inquiry, use->machine, &blamed->caller, "") :
			       "");
	return clue;
}

/* A consumer that has seen the failure cleans up, and that must not be taken for its cause. */
static bool came_first(const struct use *use, const struct cqs_region_change *change,
		       bool before_post)
{
	const struct cqs_incident *felt = use->holder ? use->holder->incident : NULL;

	if (!change)
		return false;
	if (before_post)
		return cqs_surely_before(done_at(use, change), posted_at(use));
	return !cqs_surely_before(failed_at(use), done_at(use, change)) &&
	       (!felt || change->time_ns < felt->time_ns);
}

static struct cqs_clue *dead_key(const struct use *use, bool before_post)
{
	const struct cqs_region *region = use->region;
	const struct cqs_region_change *invalidated = use->key ? use->key->invalidated : NULL;
	struct cqs_clue *clue;

	if (came_first(use, invalidated, before_post)) {
		clue = begin(use, CQS_FOUND_KEY_INVALIDATED,
			     "through a key that had been invalidated", invalidated);
		if (use->key->invalidated_by_peer)
			cqs_clue_note(clue,
				      "a Send with Invalidate from its owner's peer ended it %s",
				      when(use, invalidated));
		else
			tell_change(clue, use, invalidated, "invalidated that key");
		cqs_clue_advise(
			clue,
			"Invalidate a key only when every request that uses it has completed, and register it again before the next.");
	} else if (cqs_text_is(region->state, "deregistered") &&
		   came_first(use, region->ended, before_post)) {
		clue = begin(use, CQS_FOUND_KEY_DEREGISTERED,
			     "through a key whose region had been deregistered", region->ended);
		tell_change(clue, use, region->ended, "deregistered that region");
		cqs_clue_advise(
			clue,
			"Keep a region until its peer has finished with it, or close the QP first.");
	} else {
		return NULL;
	}
	if (use->key)
		tell_registration(clue, use);
	return clue;
}

static struct cqs_clue *denied(const struct use *use)
{
	const char *right = right_needed(use);
	struct cqs_clue *clue;
	char *flag;

	if (!right || strstr(use->key->access, right))
		return NULL;
	clue = begin(use, CQS_FOUND_KEY_ACCESS, "through a key that does not allow it",
		     &use->key->registered);
	tell_registration(clue, use);
	cqs_clue_note(clue, "the %s needs %s", use->cause->opcode, right);
	flag = cqs_pool_copy(use->inquiry->pool, right, strlen(right) + 1);
	for (char *letter = flag; *letter; letter++)
		*letter = (char)toupper(*letter);
	cqs_clue_advise(clue, "Register the buffer with %s_ACCESS_%s.",
			cqs_text_is(use->region->kind, "user") ? "IBV" : "IB", flag);
	return clue;
}

static struct cqs_clue *out_of_range(const struct use *use)
{
	const struct cqs_transfer *transfer = &use->cause->transfer;
	struct cqs_pool *pool = use->inquiry->pool;
	s64 offset = cqs_key_offset(use->key, use->place.value);
	/* Of several local entries, only the first one's place is known. */
	u64 length = use->is_remote || transfer->num_sge.value == 1 ? transfer->length.value : 1;
	struct cqs_clue *clue;

	if (!use->key->length || !use->place.is_known ||
	    (offset >= 0 && (u64)offset + length <= use->key->length))
		return NULL;
	clue = begin(use, CQS_FOUND_KEY_RANGE,
		     cqs_pool_format(pool, "outside its key's range: %s into a region of %llu",
				     cqs_bytes_text(pool, transfer->length.value),
				     use->key->length),
		     &use->key->registered);
	if (offset)
		cqs_clue_note(clue, "it began %s %s the region's start",
			      cqs_bytes_text(pool, offset < 0 ? -offset : offset),
			      offset < 0 ? "before" : "after");
	else
		cqs_clue_note(clue, "it began at the region's start");
	cqs_failure_show_poster(clue);
	tell_registration(clue, use);
	cqs_clue_advise(
		clue,
		"Keep the request within the address and the length that were registered, or register the whole buffer.");
	return clue;
}

static struct cqs_clue *unknown(const struct use *use)
{
	const char *device = cqs_device_text(use->inquiry, use->machine, use->device);
	const struct cqs_process *process = use->holder ? use->holder->process : NULL;
	bool may_be_window = !use->region && (!use->holder || use->holder->is_users || process);
	struct cqs_clue *clue;

	/* A connection that is older than watching can use registrations that are too. */
	if ((use->is_partial || use->region) && (!use->holder || use->holder->info->adopted) &&
	    !(use->region && use->region->keys.nr))
		return NULL;
	clue = begin(use, CQS_FOUND_KEY_UNKNOWN,
		     may_be_window ? "through a key whose registration was not seen" :
				     "through a key that was not registered",
		     NULL);
	if (use->key)
		cqs_clue_note(clue, "%s registered that key only after the failure",
			      owner_text(use));
	else if (use->region && use->region->keys.nr)
		cqs_clue_note(
			clue,
			"0x%llx names a region of %s, whose latest key is 0x%llx: it is stale or mistaken",
			use->wanted, owner_text(use), use->region->keys.at->key);
	else if (use->region)
		cqs_clue_note(clue,
			      "0x%llx names a region of %s, for which no registration was posted",
			      use->wanted, owner_text(use));
	else if (process)
		cqs_clue_note(clue, "0x%llx names no region that %s had registered on %s%s",
			      use->wanted, cqs_process_text(use->inquiry->pool, process), device,
			      use->is_partial ? ", of those that were kept" : "");
	else
		cqs_clue_note(clue, "0x%llx names no region that %s has, or had lately%s",
			      use->wanted, device,
			      use->is_partial ? ", apart from those that are older than watching" :
						"");
	if (use->is_remote && !use->wanted)
		cqs_clue_note(
			clue,
			"a key of 0 was never filled in, or is what Soft-RoCE can give a region that has no remote right");
	if (may_be_window)
		cqs_clue_note(
			clue,
			"it could also be that of a program's memory window or dma-buf region, which are not followed");
	cqs_clue_advise(
		clue,
		"Check where the key came from: its byte order, whether it is the rkey or the lkey, and whether it belongs to this connection and this command.");
	return clue;
}

static struct cqs_clue *faultless(const struct use *use)
{
	struct cqs_clue *clue =
		begin(use, CQS_FOUND_REQUEST_FAILED,
		      "through a key that was valid as posted, and was still refused", NULL);

	cqs_failure_show_poster(clue);
	tell_registration(clue, use);
	cqs_clue_note(
		clue,
		"the request was within that range and those rights, and the key had not been invalidated");
	cqs_clue_advise(
		clue,
		"Check that the region and the QP on its side share a protection domain, and that this QP's own access flags allow it. If they do, look below the consumer: the driver, the adapter or the path changed the request.");
	return clue;
}

/* These also say loc_prot_err of a key that the peer used. Documentation/drivers.md has more. */
static bool may_be_peers_fault(const struct use *use)
{
	const char *driver = use->end->info->driver;

	if (use->is_remote)
		return false;
	return cqs_text_is(driver, "irdma") ||
	       ((cqs_text_is(driver, "hfi1") || cqs_text_is(driver, "qib")) &&
		cqs_text_is(use->cause->opcode, "recv"));
}

/*
 * Of several requests that may have failed, the oldest is judged. If that one was faulty as posted,
 * the device got no further. If it was not, that says nothing of the others.
 */
static struct cqs_clue *judge(const struct use *use)
{
	bool is_only_key = !use->cause->has_other_keys;
	struct cqs_clue *clue = NULL;

	if (!use->machine)
		return NULL;
	if (use->key && cqs_surely_before(failed_at(use), done_at(use, &use->key->registered)))
		return unknown(use);
	/* Without its age, a key that ended after it had served would seem dead as posted. */
	if (use->region && (is_only_key || use->cause->age_ns.is_known))
		clue = dead_key(use, true);
	if (!clue && use->key)
		clue = denied(use) ?: out_of_range(use);
	if (!clue && use->region && is_only_key)
		clue = dead_key(use, false);
	if (clue)
		return clue;
	/* A region keeps only its latest keys, so one that has served can be forgotten. */
	if (!use->key)
		return is_only_key || !use->region ? unknown(use) : NULL;
	if (use->cause->ambiguous || use->cause->nr_alike.value || may_be_peers_fault(use))
		return NULL;
	return faultless(use);
}

bool cqs_why_key(struct cqs_inquiry *inquiry, const struct cqs_end *end)
{
	struct use use = { inquiry, end, end->incident->cause };
	struct cqs_clue *clue = find_use(&use) ? judge(&use) : NULL;

	if (clue && clue->code != CQS_FOUND_KEY_RANGE && clue->code != CQS_FOUND_REQUEST_FAILED)
		cqs_failure_show_poster(clue);
	return clue;
}
