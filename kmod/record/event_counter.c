// SPDX-License-Identifier: GPL-2.0
#include "record/event_counter.h"

static u64 elapsed_ms(u64 from_ns, u64 to_ns)
{
	return to_ns > from_ns ? min_t(u64, (to_ns - from_ns) >> 20, U32_MAX) : 0;
}

/* Closes the pause that is shortest for its age, so that recent moves and long silences stay. */
static void join_closest(struct cqs_port_counter *counter, u64 now_ns)
{
	struct cqs_counter_move *moves = counter->moves;
	u64 least_pause = U32_MAX, its_age = 0;
	unsigned int at = 0;

	for (unsigned int i = 0; i + 1 < counter->nr_moves; i++) {
		u64 pause = elapsed_ms(moves[i].to_ns, moves[i + 1].from_ns);
		u64 age = elapsed_ms(moves[i].to_ns, now_ns);

		if (pause * its_age < least_pause * age) {
			least_pause = pause;
			its_age = age;
			at = i;
		}
	}
	moves[at].to_ns = moves[at + 1].to_ns;
	moves[at].delta += moves[at + 1].delta;
	counter->nr_moves--;
	for (unsigned int i = at + 1; i < counter->nr_moves; i++)
		moves[i] = moves[i + 1];
}

/* A value that falls is a gauge, or a counter that someone has cleared. That is no move. */
void cqs_port_counter_sample(struct cqs_port_counter *counter, u64 value, u64 now_ns)
{
	struct cqs_counter_move *move;

	if (counter->sampled_ns && value > counter->value) {
		if (!counter->nr_moves ||
		    counter->moves[counter->nr_moves - 1].to_ns != counter->sampled_ns) {
			if (counter->nr_moves == CQS_COUNTER_MOVES)
				join_closest(counter, now_ns);
			counter->moves[counter->nr_moves++] =
				(struct cqs_counter_move){ .from_ns = counter->sampled_ns };
		}
		move = &counter->moves[counter->nr_moves - 1];
		move->to_ns = now_ns;
		move->delta += value - counter->value;
	}
	counter->value = value;
	counter->sampled_ns = now_ns;
}
