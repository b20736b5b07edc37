// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "model/repeats.h"

/* Equal frames are shared. Until they are fetched, the chain's id stands for them. */
static void put_caller(FILE *key, const struct cqs_caller *caller)
{
	if (cqs_stack_depth(&caller->stack))
		fprintf(key, "%p\n", caller->stack.frames);
	else
		fprintf(key, "%llu\n", caller->chain);
}

static void put_cause(FILE *key, const struct cqs_cause *cause)
{
	fprintf(key, "%s\n%s\n%llu\n", cause->status, cause->opcode ?: "", cause->vendor_err);
	put_caller(key, &cause->poster);
	cqs_list_for_each(candidate, &cause->candidates) {
		fputs(candidate->opcode, key);
		put_caller(key, &candidate->poster);
	}
}

/* Of the two ports, only the listener's stays the same. */
static void put_peer(FILE *key, const struct cqs_qp_info *info)
{
	struct cqs_endpoints ends = cqs_qp_endpoints(info);
	bool has_connected = ends.side && !strcmp(ends.side, "active");

	fprintf(key, "%s\n%s\n%llu\n%d\n", ends.remote_address ?: "", ends.side ?: "",
		has_connected ? ends.remote_port.value : ends.local_port.value,
		cqs_qp_never_connected(info));
}

/* Holds the place of the group's first incident, once there is one. */
static size_t **group_of(struct cqs_pool *pool, const struct cqs_incident_list *firsts,
			 const struct cqs_incident *incident)
{
	void **slot;
	size_t len;
	char *text;
	FILE *key = cqs_must(open_memstream(&text, &len));

	fprintf(key, "%s\n%s\n%s\n%s\n%s\n", incident->host ?: "", incident->queue.device,
		incident->queue.owner, incident->kind, incident->event ?: "");
	put_peer(key, &incident->info);
	if (incident->cause)
		put_cause(key, incident->cause);
	if (incident->closed_by)
		put_caller(key, incident->closed_by);
	fclose(key);
	slot = cqs_pool_slot(pool, firsts, text, len);
	free(text);
	return (size_t **)slot;
}

bool cqs_repeats_absorb(struct cqs_pool *pool, struct cqs_incident_list *firsts,
			const struct cqs_incident *incident)
{
	size_t **place = group_of(pool, firsts, incident);

	if (!*place) {
		*place = cqs_pool_copy(pool, &firsts->nr, sizeof(firsts->nr));
		return false;
	}
	*cqs_list_add(pool, &firsts->at[**place].repeats) =
		(struct cqs_repeat){ incident->id, incident->time_ns, incident->queue.qpn.value,
				     incident->flushed };
	return true;
}

struct cqs_incident_list cqs_repeats_group(struct cqs_pool *pool,
					   const struct cqs_incident_list *incidents)
{
	struct cqs_incident_list *firsts = cqs_pool_alloc(pool, sizeof(*firsts));

	cqs_list_for_each(incident, incidents) {
		if (!cqs_repeats_absorb(pool, firsts, incident))
			*cqs_list_add(pool, firsts) = *incident;
	}
	return *firsts;
}

size_t cqs_repeats_count(const struct cqs_incident_list *firsts)
{
	size_t count = firsts->nr;

	cqs_list_for_each(first, firsts)
		count += first->repeats.nr;
	return count;
}

size_t cqs_repeats_count_kind(const struct cqs_incident_list *firsts, const char *kind)
{
	size_t count = 0;

	cqs_list_for_each(first, firsts)
		count += cqs_incident_is(first, kind) ? first->repeats.nr + 1 : 0;
	return count;
}
