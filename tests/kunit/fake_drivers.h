/* SPDX-License-Identifier: GPL-2.0 */
/* The personalities of the fake device. Each has what any supported version of its driver does. */
#ifndef CQS_TEST_FAKE_DRIVERS_H
#define CQS_TEST_FAKE_DRIVERS_H

#include <kunit/test.h>

struct fake_driver {
	const char *name;
	unsigned int id; /* enum rdma_driver_id */

	/* Posting */
	bool has_no_kernel_verbs; /* programs post and poll, and the kernel cannot */
	bool refuses_local_inv;
	bool bad_wr_is_head; /* when the send queue is full */
	bool registers_at_post; /* an unsignalled REG_MR or LOCAL_INV never enters the queue */
	bool solicits_only_sends; /* refuses IB_SEND_SOLICITED on other requests */
	bool has_no_empty_sge; /* a length of 0 means 2 GiB */
	bool swaps_page_list; /* in place, at each REG_MR of more than 32 pages */
	bool drains_unseen; /* posts the markers without going through its ops */

	/* Completing */
	bool error_blames_oldest; /* which may be an unsignalled send that succeeded */
	bool survives_general_err;
	bool cannot_poll_solicited; /* a solicited Send makes the receiver's poll_cq fail */
	bool srq_error_names_qp; /* in the event that the SRQ's handler gets */
	bool cleans_cq; /* of a QP that is reset or destroyed */

	/* Control */
	int query_omits; /* IB_QP_ attributes */
	bool query_refuses_what_it_omits;
	bool query_says_sqe; /* of a QP that has failed */
	bool query_gives_own_gid_index; /* the hardware's, and not the core's */
	bool query_reads_freed_memory; /* after destroy_qp */
	bool cannot_query_qp;
	bool cannot_query_srq;
	bool overstates_max_qp_wr; /* fourfold, for the send queue */
	bool map_mr_sg_sleeps;
};

/* What devices are unless a test asks for another: "plain", or the module's parameter "driver". */
extern const struct fake_driver *fake_driver;
extern const struct fake_driver fake_efa, fake_mana;

const struct fake_driver *fake_driver_named(const char *name);

/* For a case whose premise a driver with this trait cannot meet. */
#define SKIP_IF_DRIVER(test, trait)                                        \
	do {                                                               \
		if (fake_driver->trait)                                    \
			kunit_skip(test, "%s " #trait, fake_driver->name); \
	} while (0)

#endif
