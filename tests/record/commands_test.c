// SPDX-License-Identifier: GPL-2.0
/* The table of commands, and the list of those without an answer. */
#include "messages.h"
#include "record/commands.h"
#include "record/unanswered.h"
#include "support.h"

#define NR_SLOTS 32

static struct cqs_commands *table;
static struct cqs_sends_view sends;
static u64 last_number, now_ns;

static int set_up(void **state)
{
	table = zeroed(cqs_commands_size(NR_SLOTS));
	cqs_commands_init(table, NR_SLOTS, CQS_PROTOCOL_ISER, false);
	sends = (struct cqs_sends_view){};
	last_number = 0;
	return 0;
}

static int tear_down(void **state)
{
	free(table);
	return 0;
}

#define HEADER_OF(wire) (&(struct cqs_header){ (wire).bytes, (wire).len })

static void post(struct wire wire, bool signalled, bool in_error)
{
	cqs_commands_sent(table, HEADER_OF(wire),
			  &(struct cqs_carrier){ ++last_number, 7, signalled }, in_error, ++now_ns);
}

static void send_one(struct wire wire)
{
	post(wire, true, false);
}

static void receive(struct wire wire)
{
	cqs_commands_received(table, HEADER_OF(wire), ++now_ns);
}

static u64 count(enum cqs_command_counter counter)
{
	return table->totals.count[counter];
}

static struct cqs_unanswered listed(u32 room)
{
	static struct cqs_followed_command at[NR_SLOTS];
	struct cqs_unanswered list = { at, room };

	cqs_unanswered_take(&list, table, &sends, true);
	cqs_unanswered_sort_by_age(&list);
	return list;
}

static const char *progress(void)
{
	struct cqs_unanswered list = listed(NR_SLOTS);

	return list.nr ? cqs_progress_names[list.at[0].progress] : "none";
}

static void one_stuck_command_is_found_among_flowing_ones(void **state)
{
	struct cqs_slowest_command slowest;

	send_one(iser_read(1, 0, 4242, 4096));
	for (u32 tag = 2; tag < 5002; tag++) {
		send_one(iser_read(tag, 0, tag, 512));
		receive(iser_answer(tag));
	}
	assert_int_equal(listed(NR_SLOTS).nr, 1);
	assert_int_equal(listed(NR_SLOTS).at[0].message.block, 4242);
	/* No send has completed, but later ones have been answered. */
	assert_string_equal(progress(), "delivered");
	receive(iser_answer(1));
	assert_int_equal(cqs_commands_sample(table, &slowest), 5001);
	assert_int_equal(slowest.latency_ns, 10001);
	assert_int_equal(slowest.command.message.block, 4242);
	assert_int_equal(table->totals.latency.max, 10001);
}

static void undelivered_is_said_only_if_a_completion_is_due(void **state)
{
	send_one(iser_read(1, 0, 0, 512));
	assert_string_equal(progress(), "undelivered");
	sends.is_polled_on_demand = true;
	assert_string_equal(progress(), "sent");
	sends = (struct cqs_sends_view){ last_number };
	assert_string_equal(progress(), "delivered");
	receive(iser_answer(1));
	post(iser_read(1, 0, 0, 512), false, false);
	assert_string_equal(progress(), "sent");
}

static void a_target_shows_its_data_and_its_answer(void **state)
{
	struct cqs_transfer write = { .rkey = TEST_RKEY, .remote_place = TEST_PLACE + 4096 };
	struct cqs_unanswered list;

	receive(iser_read(1, 0, 0, 4096));
	list = listed(NR_SLOTS);
	cqs_unanswered_note_transfer(&list, &write);
	assert_int_equal(list.at[0].progress, CQS_PROGRESS_DELIVERED);
	write.remote_place--;
	cqs_unanswered_note_transfer(&list, &write);
	assert_int_equal(list.at[0].progress, CQS_PROGRESS_DATA_MOVING);
	send_one(iser_answer(1));
	assert_string_equal(progress(), "answer_posted");
	sends.last_succeeded = last_number;
	assert_string_equal(progress(), "none");
}

static void an_answer_that_is_refused_or_flushed_is_still_owed(void **state)
{
	receive(iser_read(1, 0, 0, 512));
	send_one(iser_answer(1));
	cqs_commands_refused(table, last_number, 1);
	assert_string_equal(progress(), "delivered");
	post(iser_answer(1), true, true);
	assert_string_equal(progress(), "delivered");
	assert_int_equal(count(CQS_COMMANDS_ANSWERED), 0);
}

static void manage(u8 function, u16 lun, u32 task, u8 response)
{
	struct wire request = iser_pdu(0x42, 0x80 | function, 99, lun);
	struct wire answer = iser_pdu(0x22, 0x80, 99, 0);

	put_be(&request, 48, 4, task);
	answer.bytes[30] = response;
	send_one(request);
	send_one(iser_read(50, lun, 0, 512));
	receive(answer);
	receive(iser_answer(50));
}

static void aborts_end_only_what_they_name_and_only_if_they_work(void **state)
{
	for (u32 tag = 1; tag <= 6; tag++)
		send_one(iser_read(tag, tag % 2, 0, 512));
	manage(1, 1, 3, 255);
	assert_int_equal(listed(NR_SLOTS).nr, 6);
	manage(1, 1, 3, 0);
	assert_int_equal(listed(NR_SLOTS).nr, 5);
	manage(5, 0, U32_MAX, 0);
	assert_int_equal(listed(NR_SLOTS).nr, 2);
	send_one(iser_pdu(0x46, 0x80, 98, 0));
	receive(iser_pdu(0x26, 0x80, 98, 0));
	assert_int_equal(listed(NR_SLOTS).nr, 0);
	assert_int_equal(count(CQS_COMMANDS_ABORTED), 6);
	assert_int_equal(count(CQS_COMMANDS_ANSWERED), 6);
}

static void nonsense_ends_the_reading_only_if_it_goes_on(void **state)
{
	for (int i = 0; i < 20; i++) {
		receive(nvme_answer(1));
		send_one(iser_read(1, 0, 0, 512));
	}
	assert_true(cqs_commands_are_read(table));
	for (int i = 0; i < 8; i++)
		receive(nvme_answer(1));
	send_one(iser_read(1, 0, 0, 512));
	assert_int_equal(listed(NR_SLOTS).reading, CQS_READING_NONSENSE);
	assert_int_equal(listed(NR_SLOTS).nr, 0);
	assert_int_equal(count(CQS_COMMANDS_UNREAD), 28);
}

static void a_short_list_has_the_oldest(void **state)
{
	for (u32 tag = 0; tag < 10; tag++) {
		send_one(iser_read(tag, 0, 0, 512));
		receive(iser_answer(tag));
	}
	for (u32 tag = 0; tag < 20; tag++)
		send_one(iser_read(tag, 0, 0, 512));
	assert_int_equal(listed(3).nr_in_all, 20);
	for (u32 i = 0; i < 3; i++)
		assert_int_equal(listed(3).at[i].message.id, i);
}

#define NR_TAGS 28

/* Four of them have each home slot, and both roles use them. */
static u32 id_of(u32 tag)
{
	return tag / 4 + tag % 4 * NR_SLOTS;
}

static u32 tag_of(u64 id)
{
	return id % NR_SLOTS * 4 + id / NR_SLOTS;
}

static void take_a_step(unsigned int *random, bool waits[2][NR_TAGS], u32 nr_waiting)
{
	u32 role = below(random, 2), tag = below(random, NR_TAGS), dice = below(random, 100);
	bool is_command = dice < 60, is_sent = is_command == (role == CQS_ROLE_INITIATOR);
	struct wire wire = is_command ? iser_read(id_of(tag), 0, tag, 512) :
					iser_answer(id_of(tag));
	bool waited = waits[role][tag];

	if (dice == 98)
		return cqs_commands_reset(table);
	if (dice == 99 && !below(random, 4)) {
		cqs_commands_missed(table);
		memset(waits, 0, sizeof(bool[2][NR_TAGS]));
		return;
	}
	(is_sent ? send_one : receive)(wire);
	waits[role][tag] = is_command && (waited || nr_waiting < NR_SLOTS);
	if (is_sent && !below(random, 8)) {
		cqs_commands_refused(table, last_number, 1);
		waits[role][tag] = !is_command && waited;
	}
}

static void random_messages_match_a_plain_list(void **state)
{
	for_each_seed(50) {
		bool waits[2][NR_TAGS] = {};
		unsigned int random = seed;
		u32 nr = 0;

		tear_down(state);
		set_up(state);
		for (int step = 0; step < 500; step++) {
			struct cqs_unanswered list;
			u64 ended = 0;

			take_a_step(&random, waits, nr);
			sends.last_succeeded = last_number;
			list = listed(NR_SLOTS);
			nr = 0;
			for (u32 i = 0; i < 2 * NR_TAGS; i++)
				nr += waits[i / NR_TAGS][i % NR_TAGS];
			require_equal(list.nr, nr);
			for (u32 i = 0; i < list.nr; i++)
				require(waits[list.at[i].role][tag_of(list.at[i].message.id)]);
			for (int i = CQS_COMMANDS_ANSWERED; i <= CQS_COMMANDS_PENDING; i++)
				ended += count(i);
			require_equal(ended, count(CQS_COMMANDS_STARTED));
			require(count(CQS_COMMANDS_PENDING) <= nr);
		}
	}
}

static void exchange(void *context, unsigned int index)
{
	struct cqs_followed_command at[NR_SLOTS];
	struct cqs_unanswered list = { at, NR_SLOTS };

	for (u32 tag = index; tag < 2000; tag += NR_RACERS) {
		struct wire command = iser_read(tag, 0, 0, 512), answer = iser_answer(tag);

		cqs_commands_sent(table, HEADER_OF(command), &(struct cqs_carrier){ tag }, false,
				  1);
		cqs_unanswered_take(&list, table, &sends, true);
		require(list.nr);
		cqs_commands_received(table, HEADER_OF(answer), 2);
	}
}

static void racing_cpus_lose_no_command(void **state)
{
	race(exchange, NULL);
	assert_int_equal(count(CQS_COMMANDS_ANSWERED), 2000);
	assert_int_equal(table->nr_waiting, 0);
}

#define CASE(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
	const struct CMUnitTest commands[] = {
		CASE(one_stuck_command_is_found_among_flowing_ones),
		CASE(undelivered_is_said_only_if_a_completion_is_due),
		CASE(a_target_shows_its_data_and_its_answer),
		CASE(an_answer_that_is_refused_or_flushed_is_still_owed),
		CASE(aborts_end_only_what_they_name_and_only_if_they_work),
		CASE(nonsense_ends_the_reading_only_if_it_goes_on),
		CASE(a_short_list_has_the_oldest),
		CASE(random_messages_match_a_plain_list),
		CASE(racing_cpus_lose_no_command),
	};

	return cmocka_run_group_tests(commands, NULL, NULL);
}
