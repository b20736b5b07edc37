// SPDX-License-Identifier: GPL-2.0
/* A QP is said to lack receives only if something shows that one is needed. */
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "model/starvation.h"

static struct cqs_pool *pool;

static struct cqs_work_queue qp(u64 qpn, u64 peer_qpn, bool no_receives)
{
	struct cqs_connection connection = { "192.0.2.1", "192.0.2.1", cqs_known(peer_qpn) };

	return (struct cqs_work_queue){
		.id = { "rxe0", "owner", cqs_known(qpn), cqs_known(qpn) },
		.info.connection = cqs_pool_copy(pool, &connection, sizeof(connection)),
		.no_receives = no_receives,
	};
}

static struct cqs_work_queue sender(const char *opcode, u64 age_ms, bool is_unpolled)
{
	struct cqs_work_queue queue = qp(2, 1, false);

	*cqs_list_add(pool, &queue.groups) =
		(struct cqs_request_group){ opcode, .idle = is_unpolled, .unpolled = is_unpolled,
					    .age_ns = age_ms * NSEC_PER_MSEC };
	return queue;
}

static enum cqs_starvation verdict(struct cqs_work_queue receiver, struct cqs_work_queue other)
{
	struct cqs_work_queue queues[] = { receiver, other };

	cqs_starvation_judge(&(struct cqs_work_queues){ queues, 2 });
	return queues[0].starvation;
}

static void having_no_receive_is_no_fault(void **state)
{
	assert_int_equal(verdict(qp(1, 2, true), qp(2, 1, false)), CQS_NOT_STARVED);
	assert_int_equal(verdict(qp(1, 2, true), sender("send", 3, false)), CQS_NOT_STARVED);
	assert_int_equal(verdict(qp(1, 2, true), sender("rdma_write", 9000, false)),
			 CQS_NOT_STARVED);
}

static void a_stuck_send_of_the_peer_is_evidence(void **state)
{
	assert_int_equal(verdict(qp(1, 2, true), sender("send_with_inv", 9000, false)),
			 CQS_STARVED);
	assert_int_equal(verdict(qp(1, 2, true), sender("rdma_write_with_imm", 9000, false)),
			 CQS_STARVED);
}

static void not_while_connecting_or_in_error(void **state)
{
	struct cqs_work_queue connecting = qp(1, 2, true), failed = sender("send", 9000, false);

	connecting.info.established.is_known = true;
	failed.info.state = "err";
	assert_int_equal(verdict(connecting, sender("send", 9000, false)), CQS_NOT_STARVED);
	assert_int_equal(verdict(qp(1, 2, true), failed), CQS_NOT_STARVED);
}

static void else_the_port_must_be_refusing(void **state)
{
	struct cqs_work_queue elsewhere = sender("send", 9000, false);
	struct cqs_work_queue nameless = qp(1, 2, true);

	elsewhere.info.connection->local_address = "192.0.2.9";
	assert_int_equal(verdict(qp(1, 2, true), elsewhere), CQS_STARVED_IF_REFUSING);
	*nameless.info.connection = (struct cqs_connection){ .peer_qpn = cqs_known(2) };
	*elsewhere.info.connection = (struct cqs_connection){ .peer_qpn = cqs_known(1) };
	assert_int_equal(verdict(nameless, elsewhere), CQS_STARVED_IF_REFUSING);
	assert_int_equal(verdict(qp(1, 2, true), sender("send", 9000, true)),
			 CQS_STARVED_IF_REFUSING);
	assert_int_equal(verdict(qp(1, 2, false), sender("send", 9000, false)),
			 CQS_STARVED_IF_REFUSING);
}

static void a_bystander_is_not_blamed_for_the_refusals_of_another(void **state)
{
	struct cqs_work_queue queues[] = { qp(1, 2, true), sender("send", 9000, false),
					   qp(3, 77, true) };

	cqs_starvation_judge(&(struct cqs_work_queues){ queues, 3 });
	assert_int_equal(queues[0].starvation, CQS_STARVED);
	assert_int_equal(queues[2].starvation, CQS_NOT_STARVED);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(having_no_receive_is_no_fault),
		cmocka_unit_test(a_stuck_send_of_the_peer_is_evidence),
		cmocka_unit_test(not_while_connecting_or_in_error),
		cmocka_unit_test(else_the_port_must_be_refusing),
		cmocka_unit_test(a_bystander_is_not_blamed_for_the_refusals_of_another),
	};

	pool = cqs_pool_new();
	return cmocka_run_group_tests(tests, NULL, NULL);
}
