// SPDX-License-Identifier: GPL-2.0
/* An explanation depends on the driver, and on the opcode that failed. */
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#include "model/meanings.h"
#include "util/base.h"

#define END(array) ((array) + ARRAY_SIZE(array))
#define NO_MEANING "no usual meaning"

struct example {
	const char *driver;
	const char *name;
	const char *opcode;
	const char *says;
	const char *never; /* what would mislead there */
};

static const char *const drivers[] = { NULL,   "",    "unknown", "bnxt_re", "cxgb4", "erdma",
				       "hfi1", "hns", "ionic",	 "irdma",   "mlx4",  "mlx5",
				       "qedr", "qib", "rxe",	 "siw",	    "newer" };

static void check(const struct example *example, const char *text)
{
	if (!strstr(text, example->says) || (example->never && strstr(text, example->never)))
		fail_msg("%s on %s: %s", example->name, example->driver ?: "any driver", text);
}

static void statuses_depend_on_the_driver(void **state)
{
	static const struct example examples[] = {
		{ "cxgb4", "loc_access_err", "send", "local key is bad", "peer" },
		{ "cxgb4", "loc_access_err", NULL, "local key is bad", "peer" },
		{ "erdma", "loc_access_err", "rdma_read", "local key is bad", "peer" },
		{ "mlx5", "loc_access_err", "recv", "WRITE with immediate" },
		{ "erdma", "rem_access_err", "recv", "local receive buffer", "peer" },
		{ "erdma", "rem_access_err", NULL, "local receive buffer", "peer" },
		{ "bnxt_re", "rem_inv_req_err", "recv", "This end refused", "peer's device" },
		{ "qedr", "rem_inv_rd_req_err", "recv", "This end refused" },
		{ "cxgb4", "fatal_err", "recv", "no receive was posted" },
		{ "mlx5", "fatal_err", "recv", "fatal error", "no receive" },
		{ "bnxt_re", "general_err", "reg_mr", "memory operation failed" },
		{ "bnxt_re", "general_err", "recv", "memory operation failed" },
		{ "bnxt_re", "general_err", NULL, "memory operation" },
		{ "hns", "general_err", "send", "go on working" },
		{ "mlx5", "general_err", "send", "vendor_err", "memory" },
		{ "irdma", "loc_prot_err", "recv", "rkey that the peer used" },
		{ "rxe", "loc_qp_op_err", "recv", "longer than the buffer", "link" },
		{ "rxe", "loc_qp_op_err", "local_inv", "invalidate the region", "link" },
		{ "rxe", "loc_qp_op_err", "send", "link is down" },
		{ "hfi1", "loc_qp_op_err", "recv", "longer than this buffer" },
		{ "qib", "loc_qp_op_err", "recv", "longer than this buffer" },
		{ "mlx5", "loc_qp_op_err", "send", "as it was posted", "Soft-RoCE" },
		/* An old capture names no driver, and may well be of Soft-RoCE. */
		{ NULL, "loc_qp_op_err", "send", "Soft-RoCE" },
		{ "", "loc_qp_op_err", "recv", "longer than the buffer" },
		/* Part of a listed name is another driver. */
		{ "cxgb", "loc_access_err", NULL, "WRITE with immediate" },
		{ "cxgb4 erdma", "loc_access_err", NULL, "WRITE with immediate" },
	};

	for (const struct example *example = examples; example < END(examples); example++)
		check(example, cqs_status_meaning(example->driver, example->name, example->opcode));
}

static void statuses_depend_on_the_opcode(void **state)
{
	static const struct example examples[] = {
		{ "mlx5", "loc_len_err", "recv", "peer sent more", "port" },
		{ "mlx5", "loc_len_err", "send_with_inv", "port allows", "peer" },
		{ "mlx5", "loc_len_err", NULL, "On a receive" },
		{ "mlx5", "loc_len_err", "drain_rq", "On a receive" },
		{ "mlx5", "rem_inv_req_err", "send_with_imm", "receive buffer", "READ" },
		{ "mlx5", "rem_inv_req_err", "rdma_read_with_inv", "so many at once", "receive" },
		{ "mlx5", "rem_inv_req_err", "masked_atomic_cmp_and_swp", "so many at once" },
		{ "mlx5", "rem_inv_req_err", "rdma_write", "RDMA WRITE", "receive" },
		{ "mlx5", "rem_access_err", "rdma_write", "peer's device refused access" },
		{ "mlx5", "rem_access_err", "send_with_inv", "invalidate" },
		{ "rxe", "rem_access_err", "recv", "This end refused" },
		{ "mlx5", "mw_bind_err", "reg_mr_integrity", "registration" },
		{ "qedr", "mw_bind_err", "recv", "peer's Send" },
	};

	for (const struct example *example = examples; example < END(examples); example++)
		check(example, cqs_status_meaning(example->driver, example->name, example->opcode));
}

static void events_depend_on_the_driver(void **state)
{
	static const struct example examples[] = {
		{ "bnxt_re", "qp_access_err", .says = "retry timeout, RNR", "peer tried" },
		{ "irdma", "qp_access_err", .says = "any fault of a key", "peer tried" },
		{ "siw", "qp_access_err", .says = "lkey of a local request", "peer tried" },
		{ "mlx5", "qp_access_err", .says = "peer tried" },
		{ "bnxt_re", "qp_req_err", .says = "malformed local request" },
		{ "cxgb4", "qp_req_err", .says = "RDMA WRITE" },
		{ "mlx5", "qp_req_err", .says = "peer sent", "local" },
		{ "cxgb4", "qp_fatal", .says = "no receive was posted" },
		{ "qedr", "qp_fatal", .says = "no receive was posted" },
		{ "erdma", "qp_fatal", .says = "every fault" },
		{ NULL, "qp_fatal", .says = "kernel's log", "no receive" },
	};

	for (const struct example *example = examples; example < END(examples); example++)
		check(example, cqs_event_meaning(example->driver, example->name));
}

static void whatever_an_rc_qp_can_report_has_a_meaning(void **state)
{
	static const char *const statuses[] = {
		"loc_len_err",	"loc_qp_op_err",     "loc_prot_err",	 "mw_bind_err",
		"bad_resp_err", "loc_access_err",    "rem_inv_req_err",	 "rem_access_err",
		"rem_op_err",	"retry_exc_err",     "rem_abort_err",	 "fatal_err",
		"general_err",	"rnr_retry_exc_err", "resp_timeout_err",
	};
	static const char *const opcodes[] = { NULL,	     "",
					       "recv",	     "send",
					       "rdma_write", "rdma_read",
					       "reg_mr",     "atomic_cmp_and_swp",
					       "other" };
	static const char *const events[] = { "cq_err", "qp_fatal", "qp_req_err", "qp_access_err",
					      "device_fatal" };

	for (const char *const *driver = drivers; driver < END(drivers); driver++) {
		for (const char *const *event = events; event < END(events); event++)
			assert_null(strstr(cqs_event_meaning(*driver, *event), NO_MEANING));
		for (const char *const *status = statuses; status < END(statuses); status++) {
			for (const char *const *opcode = opcodes; opcode < END(opcodes); opcode++)
				assert_null(strstr(cqs_status_meaning(*driver, *status, *opcode),
						   NO_MEANING));
		}
	}
}

static void other_names_have_none(void **state)
{
	assert_non_null(strstr(cqs_status_meaning("mlx5", "1021", "send"), NO_MEANING));
	assert_non_null(strstr(cqs_status_meaning("mlx5", "qp_fatal", "send"), NO_MEANING));
	assert_non_null(strstr(cqs_status_meaning(NULL, NULL, NULL), NO_MEANING));
	assert_non_null(strstr(cqs_event_meaning("mlx5", "fatal_err"), NO_MEANING));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(statuses_depend_on_the_driver),
		cmocka_unit_test(statuses_depend_on_the_opcode),
		cmocka_unit_test(events_depend_on_the_driver),
		cmocka_unit_test(whatever_an_rc_qp_can_report_has_a_meaning),
		cmocka_unit_test(other_names_have_none),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
