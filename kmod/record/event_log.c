// SPDX-License-Identifier: GPL-2.0
/*
 * The event log has two parts. The ring holds the latest events, in order. An event that
 * falls off its end goes to the archive, where the events of one series (the same event but for QP
 * number, process and source port) form an episode: its first event, its last, and a count. A loop
 * of any length repeats only a few series, so it costs the archive a few episodes and pushes out
 * nothing else.
 *
 * The archive is a set-associative cache, so an event costs a search of one set. When a set is
 * full, the least telling episode goes, and its events are counted as lost.
 *
 * A refused post can repeat millions of times a second, on every CPU. Such repeats on one QP are
 * counted in the slot of the first, under that slot's lock alone.
 */
#include "record/event_log.h"

#define STORM_GAP_NS NSEC_PER_SEC
#define MAX_EPISODES_OF_SERIES 3

enum rank {
	RANK_FREE,
	RANK_ROUTINE,
	RANK_NOTABLE,
	RANK_BEGINNING, /* notable, and the first of its type for a while */
};

size_t cqs_event_log_size(u32 capacity)
{
	return sizeof(struct cqs_event_log) + capacity * sizeof(struct cqs_event_slot);
}

/* @log is zeroed. */
void cqs_event_log_init(struct cqs_event_log *log, u32 capacity)
{
	log->capacity = capacity;
	log->head = 1;
	log->tail = 1;
	log->first_id = 1;
	cqs_lock_init(&log->lock);
	for (u32 i = 0; i < capacity; i++)
		cqs_lock_init(&log->ring[i].lock);
}

static u32 index_of(const struct cqs_event_log *log, u64 id)
{
	return id & (log->capacity - 1);
}

/* The clock can be set back. */
static bool is_later_by(u64 gap_ns, u64 now_ns, u64 then_ns)
{
	return (s64)(now_ns - then_ns) > (s64)gap_ns;
}

static u64 count_of(const struct cqs_episode *episode)
{
	return episode->first.count + episode->last.count;
}

static void absorb(struct cqs_event *first, const struct cqs_event *repeat)
{
	if (!repeat->count)
		return;
	first->count += repeat->count;
	first->last_ns = repeat->last_ns;
}

/* Frees a way by joining the two oldest of a series' @episodes, which are ways in any order. */
static unsigned int join_oldest(struct cqs_event_set *set, unsigned int *episodes)
{
	struct cqs_episode *older, *newer;

	for (unsigned int i = 0; i < 2; i++) {
		for (unsigned int j = i + 1; j < MAX_EPISODES_OF_SERIES; j++) {
			unsigned int way = episodes[j];

			if (set->episodes[way].first.id < set->episodes[episodes[i]].first.id) {
				episodes[j] = episodes[i];
				episodes[i] = way;
			}
		}
	}
	older = &set->episodes[episodes[0]];
	newer = &set->episodes[episodes[1]];
	absorb(&older->first, &older->last);
	if (newer->last.count)
		absorb(&older->first, &newer->first);
	older->last = newer->last.count ? newer->last : newer->first;
	set->keys[episodes[0]].last_ns = set->keys[episodes[1]].last_ns;
	return episodes[1];
}

/* The lowest rank goes first. Within it, a type that crowds the set pays for its own storm. */
static unsigned int eviction_victim(const struct cqs_event_set *set)
{
	u8 of_type[CQS_NR_EVENT_TYPES] = {};
	unsigned int victim = 0;

	for (unsigned int way = 0; way < CQS_EVENT_WAYS; way++) {
		if (set->keys[way].rank == RANK_FREE)
			return way;
		of_type[set->keys[way].type]++;
	}
	for (unsigned int way = 1; way < CQS_EVENT_WAYS; way++) {
		const struct cqs_episode_key *key = &set->keys[way], *least = &set->keys[victim];

		if (key->rank != least->rank) {
			if (key->rank < least->rank)
				victim = way;
		} else if (of_type[key->type] != of_type[least->type]) {
			if (of_type[key->type] > of_type[least->type])
				victim = way;
		} else if (key->last_ns < least->last_ns) {
			victim = way;
		}
	}
	return victim;
}

static enum rank rank_of(const struct cqs_event_log *log, const struct cqs_event *event)
{
	u64 before_ns = log->type_archived_ns[event->type];

	if (!cqs_event_is_notable(event))
		return RANK_ROUTINE;
	if (before_ns && !is_later_by(CQS_EVENT_QUIET_NS, event->time_ns, before_ns))
		return RANK_NOTABLE;
	return RANK_BEGINNING;
}

static void archive(struct cqs_event_log *log, const struct cqs_event *event)
{
	struct cqs_event_set *set = &log->archive[event->series % CQS_EVENT_SETS];
	unsigned int episodes[MAX_EPISODES_OF_SERIES], nr = 0, way;
	enum rank rank = rank_of(log, event);

	cqs_assert_locked(&log->lock);
	log->type_archived_ns[event->type] = event->last_ns;
	for (way = 0; way < CQS_EVENT_WAYS; way++) {
		struct cqs_episode_key *key = &set->keys[way];

		if (key->series != event->series || key->rank == RANK_FREE)
			continue;
		if (!is_later_by(CQS_EVENT_QUIET_NS, event->time_ns, key->last_ns)) {
			absorb(&set->episodes[way].first, &set->episodes[way].last);
			set->episodes[way].last = *event;
			key->last_ns = event->last_ns;
			return;
		}
		if (nr < MAX_EPISODES_OF_SERIES)
			episodes[nr++] = way;
	}

	if (nr == MAX_EPISODES_OF_SERIES) {
		way = join_oldest(set, episodes);
	} else {
		way = eviction_victim(set);
		if (set->keys[way].rank != RANK_FREE)
			log->lost += count_of(&set->episodes[way]);
	}
	set->keys[way] =
		(struct cqs_episode_key){ event->series, event->last_ns, event->type, rank };
	set->episodes[way].first = *event;
	set->episodes[way].last.count = 0;
}

/* Other types are not counted in place: of down, up, down, the log would end with "up". */
static u32 *storm_hint(struct cqs_event_log *log, const struct cqs_event *event)
{
	if (event->type != CQS_EVENT_POST_REFUSED && event->type != CQS_EVENT_VERB_FAILED &&
	    event->type != CQS_EVENT_ASYNC_EVENT)
		return NULL;
	return &log->storm_hints[(event->series + event->qpn + event->pid) % CQS_EVENT_STORM_HINTS];
}

static bool count_in_place(struct cqs_event_log *log, struct cqs_event_slot *slot,
			   const struct cqs_event *event)
{
	struct cqs_event *first = &slot->event;
	unsigned long flags;
	bool is_repeat;

	cqs_lock(&slot->lock, flags);
	is_repeat = first->series == event->series && first->qpn == event->qpn &&
		    first->pid == event->pid && !slot->sealed &&
		    first->id >= READ_ONCE(log->first_id) &&
		    !is_later_by(STORM_GAP_NS, event->time_ns, first->last_ns);
	if (is_repeat)
		absorb(first, event);
	cqs_unlock(&slot->lock, flags);
	return is_repeat;
}

/* In any context that may take a lock. */
void cqs_event_log_add(struct cqs_event_log *log, struct cqs_event *event, u64 now_ns)
{
	unsigned long flags, slot_flags;
	struct cqs_event_slot *slot;
	u32 *hint, hinted;

	event->series = cqs_event_series(event);
	event->time_ns = now_ns;
	event->last_ns = now_ns;
	event->count = 1;
	hint = storm_hint(log, event);
	hinted = hint ? READ_ONCE(*hint) : 0;
	if (hinted && count_in_place(log, &log->ring[index_of(log, hinted - 1)], event))
		return;

	cqs_lock(&log->lock, flags);
	event->id = log->head++;
	slot = &log->ring[index_of(log, event->id)];
	cqs_lock(&slot->lock, slot_flags);
	if (event->id - log->tail == log->capacity) {
		archive(log, &slot->event);
		log->tail++;
	}
	slot->event = *event;
	slot->sealed = false;
	cqs_unlock(&slot->lock, slot_flags);
	if (hint)
		WRITE_ONCE(*hint, index_of(log, event->id) + 1);
	cqs_unlock(&log->lock, flags);
}

/* Ids go on rising, so that a follower keeps its place. */
void cqs_event_log_clear(struct cqs_event_log *log)
{
	unsigned long flags;

	cqs_lock(&log->lock, flags);
	log->tail = log->head;
	WRITE_ONCE(log->first_id, log->head);
	log->lost = 0;
	memset(log->type_archived_ns, 0, sizeof(log->type_archived_ns));
	for (unsigned int i = 0; i < CQS_EVENT_SETS; i++)
		memset(log->archive[i].keys, 0, sizeof(log->archive[i].keys));
	cqs_unlock(&log->lock, flags);
}

void cqs_event_log_status(struct cqs_event_log *log, struct cqs_event_log_status *status)
{
	unsigned long flags;

	cqs_lock(&log->lock, flags);
	*status = (struct cqs_event_log_status){ log->first_id, log->head - 1, log->lost };
	cqs_unlock(&log->lock, flags);
}

/* Reads the first event in the ring whose id is at least @from_id. */
static bool read_ring(struct cqs_event_log *log, u64 from_id, bool seal, struct cqs_event *event)
{
	unsigned long flags, slot_flags;
	struct cqs_event_slot *slot;
	bool found;

	cqs_lock(&log->lock, flags);
	from_id = max(from_id, log->tail);
	found = from_id < log->head;
	if (found) {
		slot = &log->ring[index_of(log, from_id)];
		cqs_lock(&slot->lock, slot_flags);
		*event = slot->event;
		slot->sealed |= seal;
		cqs_unlock(&slot->lock, slot_flags);
	}
	cqs_unlock(&log->lock, flags);
	return found;
}

/* Reads the next event in the ring. Later repeats of it get an entry of their own. */
bool cqs_event_log_follow(struct cqs_event_log *log, u64 from_id, struct cqs_event *event)
{
	return read_ring(log, from_id, true, event);
}

/* Gives the next repeats entries of their own, so that a follower sees a storm that began earlier. */
void cqs_event_log_end_storms(struct cqs_event_log *log)
{
	for (unsigned int i = 0; i < CQS_EVENT_STORM_HINTS; i++)
		WRITE_ONCE(log->storm_hints[i], 0);
}

/* How many events cqs_event_log_copy() may write. */
size_t cqs_event_log_most(const struct cqs_event_log *log)
{
	return log->capacity + (size_t)2 * CQS_EVENT_SETS * CQS_EVENT_WAYS;
}

/* Returns how many events it copied. *@tail is the first id that the set cannot have counted. */
static size_t copy_set(struct cqs_event_log *log, const struct cqs_event_set *set,
		       struct cqs_event *events, u64 *tail)
{
	unsigned long flags;
	size_t nr = 0;

	cqs_lock(&log->lock, flags);
	for (unsigned int way = 0; way < CQS_EVENT_WAYS; way++) {
		if (set->keys[way].rank == RANK_FREE)
			continue;
		events[nr++] = set->episodes[way].first;
		if (set->episodes[way].last.count)
			events[nr++] = set->episodes[way].last;
	}
	*tail = log->tail;
	cqs_unlock(&log->lock, flags);
	return nr;
}

static int by_id(const void *left, const void *right)
{
	const struct cqs_event *a = left, *b = right;

	return (a->id > b->id) - (a->id < b->id);
}

/*
 * Copies the whole log, oldest first, and returns how many events that is. Writers go on meanwhile.
 * The ring is read first, so an event that moves is not missed, and is dropped if it is seen twice.
 */
size_t cqs_event_log_copy(struct cqs_event_log *log, struct cqs_event *events)
{
	struct cqs_event *ring = events + cqs_event_log_most(log) - log->capacity;
	size_t nr = 0, nr_in_ring = 0, nr_unsorted;
	u64 tails[CQS_EVENT_SETS];
	u64 id = 0;

	while (nr_in_ring < log->capacity && read_ring(log, id, false, &ring[nr_in_ring]))
		id = ring[nr_in_ring++].id + 1;
	for (unsigned int i = 0; i < CQS_EVENT_SETS; i++)
		nr += copy_set(log, &log->archive[i], events + nr, &tails[i]);
	nr_unsorted = nr;
	for (size_t i = 0; i < nr_in_ring; i++) {
		if (ring[i].id >= tails[ring[i].series % CQS_EVENT_SETS])
			memmove(&events[nr++], &ring[i], sizeof(*events));
		if (ring[i].id < tails[CQS_EVENT_SETS - 1])
			nr_unsorted = nr;
	}
	cqs_sort(events, nr_unsorted, sizeof(*events), by_id);
	return nr;
}

/* For a panic, when a stopped CPU may hold a lock for good. @back is 0 for the latest event. */
const struct cqs_event *cqs_event_log_peek(const struct cqs_event_log *log, u32 back)
{
	if (back >= log->head - log->tail)
		return NULL;
	return &log->ring[index_of(log, log->head - 1 - back)].event;
}
