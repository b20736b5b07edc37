// SPDX-License-Identifier: GPL-2.0
#include <errno.h>

#include "kernel/attributes.h"
#include "kernel/family.h"
#include "live/origin.h"
#include "process/chains.h"
#include "segment/segment.h"

struct target {
	struct cqs_recording *recording;
	const struct cqs_type *type;
	void *into;
};

static u64 raised(const struct cqs_origin *origin, u64 id, u64 stride)
{
	return origin->process->id * stride + id % stride;
}

static void raise_optional(const struct cqs_origin *origin, struct cqs_optional_number *id,
			   u64 stride)
{
	if (id->is_known)
		id->value = raised(origin, id->value, stride);
}

static void adopt_queue(void *found, void *context)
{
	const struct cqs_origin *origin = context;
	struct cqs_queue_id *id = found;

	id->owner = origin->process->program;
	raise_optional(origin, &id->serial, CQS_SERIAL_STRIDE);
	id->pid = id->serial.is_known ? cqs_known(origin->process->pid) :
					(struct cqs_optional_number){};
}

static void adopt_info(void *found, void *origin)
{
	struct cqs_qp_info *info = found;

	raise_optional(origin, &info->send_cq, CQS_SERIAL_STRIDE);
	raise_optional(origin, &info->recv_cq, CQS_SERIAL_STRIDE);
}

static void adopt_cq(void *found, void *origin)
{
	struct cqs_cq *cq = found;

	cq->serial = raised(origin, cq->serial, CQS_SERIAL_STRIDE);
}

static void adopt_incident(void *found, void *origin)
{
	struct cqs_incident *incident = found;

	incident->id = raised(origin, incident->id, CQS_INCIDENT_STRIDE);
	raise_optional(origin, &incident->peer_incident, CQS_INCIDENT_STRIDE);
}

static void adopt_event(void *found, void *context)
{
	const struct cqs_origin *origin = context;
	struct cqs_event *event = found;

	event->id = raised(origin, event->id, CQS_SERIAL_STRIDE);
	event->series = raised(origin, event->series, CQS_SERIAL_STRIDE);
	event->owner = origin->process->program;
	event->pid = cqs_known(origin->process->pid);
	raise_optional(origin, &event->cm_id, CQS_SERIAL_STRIDE);
	cqs_list_for_each(number, &event->numbers) {
		if (cqs_text_is(number->name, "incident"))
			number->amount.value =
				raised(origin, number->amount.value, CQS_INCIDENT_STRIDE);
	}
}

static void adopt_region(void *found, void *context)
{
	const struct cqs_origin *origin = context;
	struct cqs_region *region = found;

	region->owner = origin->process->program;
	region->process = cqs_known(origin->process->id);
}

static void adopt_region_total(void *found, void *context)
{
	const struct cqs_origin *origin = context;
	struct cqs_owner_regions *total = found;

	total->owner = origin->process->program;
}

static void adopt_caller(void *found, void *context)
{
	const struct cqs_origin *origin = context;
	struct cqs_caller *caller = found;

	if (caller->chain)
		*caller = cqs_process_caller(origin->chains, caller->chain);
	if (caller->chain)
		caller->chain = raised(origin, caller->chain, CQS_SERIAL_STRIDE);
}

/* Gives a row the ids that it has among all, and its frames, since the segment will not last. */
static void decode(const struct target *target, void *object, struct nlattr *first, int len)
{
	static const struct {
		const struct cqs_type *type;
		cqs_visit_fn *adopt;
	} parts[] = {
		{ &cqs_queue_id_type, adopt_queue },
		{ &cqs_qp_info_type, adopt_info },
		{ &cqs_cq_type, adopt_cq },
		{ &cqs_incident_type, adopt_incident },
		{ &cqs_event_type, adopt_event },
		{ &cqs_region_type, adopt_region },
		{ &cqs_caller_type, adopt_caller },
		{ &cqs_owner_regions_type, adopt_region_total },
	};

	cqs_attributes_decode(target->recording->pool, target->type, object, first, len);
	for (size_t i = 0; i < ARRAY_SIZE(parts); i++)
		cqs_fields_visit(target->type, object, parts[i].type, parts[i].adopt,
				 target->recording->origin);
}

static void fill(struct nlattr *first, int len, void *context)
{
	const struct target *target = context;

	decode(target, target->into, first, len);
}

static void append(struct nlattr *first, int len, void *context)
{
	const struct target *target = context;

	decode(target, cqs_list_extend(target->recording->pool, target->into, target->type->size),
	       first, len);
}

/* A process is always read whole, so its requests need no attributes. */
static void ask_segment(enum cqs_command command, cqs_segment_row_fn *take, struct target target)
{
	if (target.recording->origin)
		cqs_segment_answer(target.recording->origin->segment, command,
				   &(struct cqs_segment_query){}, take, &target);
}

bool cqs_origin_get(struct cqs_recording *recording, enum cqs_command command,
		    const struct cqs_type *type, void *object)
{
	int err;

	if (recording->lacks_module) {
		memset(object, 0, type->size);
		ask_segment(command, fill, (struct target){ recording, type, object });
		return true;
	}
	err = cqs_kernel_try_get(command, NULL, recording->pool, type, object);
	if (err && err != EOPNOTSUPP)
		cqs_die("%s", cqs_kernel_complaint());
	return !err;
}

void cqs_origin_dump(struct cqs_recording *recording, enum cqs_command command,
		     const struct cqs_request *request, const struct cqs_type *type, void *list)
{
	if (recording->lacks_module)
		ask_segment(command, append, (struct target){ recording, type, list });
	else
		cqs_kernel_dump(command, request, recording->pool, type, list);
}

void cqs_origin_dump_if_new(struct cqs_recording *recording, enum cqs_command command,
			    const struct cqs_request *request, const struct cqs_type *type,
			    void *list)
{
	if (cqs_origin_is_first_release(recording))
		return;
	*(struct cqs_list *)list = (struct cqs_list){ cqs_pool_alloc(recording->pool, 0) };
	cqs_origin_dump(recording, command, request, type, list);
}

bool cqs_origin_is_first_release(const struct cqs_recording *recording)
{
	return !recording->lacks_module && cqs_kernel_is_first_release();
}
