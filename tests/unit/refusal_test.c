// SPDX-License-Identifier: GPL-2.0
/* The refusals that no guest can stage. tests/guest/doctor.bats has the real ones. */
#include <errno.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "kernel/refusal.h"

static struct cqs_refusal refusal_of(int error, const char *log)
{
	return (struct cqs_refusal){
		.error = error,
		.log = log,
		.file = "/x/cqscope.ko",
		.built_for = "6.1.0-9",
		.running = "6.1.0-9",
		.stack = "/x/ib_core.ko",
		.is_privileged = true,
	};
}

static void assert_says(const struct cqs_refusal *refusal, const char *part)
{
	char *message = cqs_refusal_explain(refusal);

	if (!strstr(message, part))
		fail_msg("'%s' is not in: %s", part, message);
	free(message);
}

static void secure_boot_wants_a_signature(void **state)
{
	struct cqs_refusal refusal = refusal_of(EKEYREJECTED, "");

	refusal.has_secure_boot = refusal.is_locked_down = true;
	assert_says(&refusal, "under Secure Boot, this kernel takes only signed modules");
	refusal.signer = "DKMS module signing key";
	assert_says(&refusal, "by 'DKMS module signing key'\nenrol that key");
}

static void lack_of_privilege_is_not_blamed_on_lockdown(void **state)
{
	struct cqs_refusal refusal = refusal_of(EPERM, "");

	refusal.is_locked_down = true;
	refusal.is_privileged = false;
	assert_says(&refusal, "needs root");
}

static void missing_symbols_mean_another_stack_or_none(void **state)
{
	struct cqs_refusal refusal =
		refusal_of(ENOENT, "cqscope: Unknown symbol __ib_alloc_cq (err -2)\n");

	assert_says(&refusal, "another RDMA stack than this one (__ib_alloc_cq differs)");
	refusal.stack = NULL;
	assert_says(&refusal, "this kernel has no RDMA stack");
}

static void another_release_is_blamed_only_for_a_mismatch(void **state)
{
	struct cqs_refusal refusal = refusal_of(ENOEXEC, "");

	refusal.built_for = "6.1.0-8";
	assert_says(&refusal, "built for Linux 6.1.0-8, but this is 6.1.0-9");
	refusal.error = ENOMEM;
	assert_says(&refusal, "Cannot allocate memory\ndmesg may say more");
}

static void another_modules_complaint_is_quoted(void **state)
{
	struct cqs_refusal refusal =
		refusal_of(EINVAL, "rdma_cm: disagrees about version of symbol ib_cm_listen\n");

	assert_says(&refusal, "the kernel says: rdma_cm: disagrees");
}

/* Logs are cut anywhere and hold anything. */
static void every_refusal_has_a_cause_and_a_way_out(void **state)
{
	static const char *const pieces[] = {
		"cqscope: ",
		"disagrees about version of symbol ",
		"Unknown symbol ",
		"ib_x",
		"\n",
		" taint",
		"%s%n",
		"kfree",
	};
	static const int errors[] = { EPERM, ENOENT, EINVAL, ENOEXEC, EKEYREJECTED, ENOMEM };
	unsigned int seed = 1;

	for (int round = 0; round < 20000; round++) {
		char log[512] = "", *end = log, *message;
		struct cqs_refusal refusal = refusal_of(errors[round % ARRAY_SIZE(errors)], log);

		for (int n = rand_r(&seed) % 10; n; n--)
			end = stpcpy(end, pieces[rand_r(&seed) % ARRAY_SIZE(pieces)]);
		if (!(rand_r(&seed) % 4))
			refusal.built_for = rand_r(&seed) % 2 ? "5.0" : NULL;
		if (!(rand_r(&seed) % 4))
			refusal.stack = NULL;
		message = cqs_refusal_explain(&refusal);
		assert_true(strlen(strchrnul(message, '\n')) > 10);
		assert_null(strstr(message, "(null)"));
		free(message);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(secure_boot_wants_a_signature),
		cmocka_unit_test(lack_of_privilege_is_not_blamed_on_lockdown),
		cmocka_unit_test(missing_symbols_mean_another_stack_or_none),
		cmocka_unit_test(another_release_is_blamed_only_for_a_mismatch),
		cmocka_unit_test(another_modules_complaint_is_quoted),
		cmocka_unit_test(every_refusal_has_a_cause_and_a_way_out),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
