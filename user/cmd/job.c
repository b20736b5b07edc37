// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <errno.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "cmd/job.h"
#include "kernel/sysfs.h"
#include "output/devices.h"
#include "util/units.h"

static const struct range {
	enum cqs_unit unit;
	u64 min;
	u64 max;
} ranges[CQS_NR_ATTRIBUTES] = {
	[CQS_A_SIZE] = { CQS_SIZE, CQS_SECTOR_SIZE, CQS_MAX_SIZE },
	[CQS_A_BLOCK_SIZE] = { CQS_SIZE, CQS_SECTOR_SIZE, CQS_MAX_BLOCK_SIZE },
	[CQS_A_CONNECTIONS] = { CQS_COUNT, 1, CQS_MAX_CONNECTIONS },
	[CQS_A_DEPTH] = { CQS_COUNT, 1, CQS_MAX_LOAD_DEPTH },
	[CQS_A_LUN] = { CQS_COUNT, 0, CQS_MAX_LUN },
	[CQS_A_READ_PERCENT] = { CQS_COUNT, 0, 100 },
	[CQS_A_IOS] = { CQS_COUNT, 1, CQS_MAX_IOS },
	[CQS_A_RATE] = { CQS_COUNT, 1, CQS_MAX_RATE },
	[CQS_A_SEED] = { CQS_COUNT, 0, INT64_MAX },
	[CQS_A_FAULT_AT] = { CQS_COUNT, 1, CQS_MAX_IOS },
	[CQS_A_FAULT_EVERY] = { CQS_COUNT, 1, CQS_MAX_IOS },
	[CQS_A_DURATION] = { CQS_TIME, NSEC_PER_MSEC, CQS_MAX_DURATION },
	[CQS_A_TIMEOUT] = { CQS_TIME, NSEC_PER_MSEC, CQS_MAX_DURATION },
	[CQS_A_WARMUP] = { CQS_TIME, 0, CQS_MAX_DURATION },
	[CQS_A_DELAY] = { CQS_TIME, 1, CQS_MAX_DURATION },
};

#define FAULTS(X)                                                                            \
	X(BAD_RKEY, "bad-rkey", "RDMA is done with a key that was never given out")          \
	X(BAD_LKEY, "bad-lkey", "A Send names its own buffer with a wrong key")              \
	X(NO_RECV, "no-recv", "No more receives are posted")                                 \
	X(SHORT_PDU, "short-pdu", "A PDU is cut off within its headers")                     \
	X(BAD_OPCODE, "bad-opcode", "A PDU has an opcode that is not assigned")              \
	X(OVERLONG_SEND, "overlong-send", "A Send is longer than the peer's receive buffer") \
	X(CORRUPT_DATA, "corrupt-data", "One bit of the data is flipped; --verify finds it") \
	X(DROP_RESPONSE, "drop-response", "A command's response is lost")                    \
	X(DELAY, "delay", "An I/O is held up for --delay")                                   \
	X(DISCONNECT, "disconnect", "The connection is closed, with I/Os in flight")

static const char *const fault_names[CQS_NR_FAULTS] = {
#define X(fault, name, help) [CQS_FAULT_##fault] = (name),
	[CQS_FAULT_NONE] = "none", FAULTS(X)
#undef X
};

static u64 parse_fault(const char *text)
{
	if (strcmp(text, "help") != 0)
		return cqs_command_choice("--fault", text, fault_names, ARRAY_SIZE(fault_names));
#define X(fault, name, help) printf("%-14s %s\n", name, help);
	FAULTS(X)
#undef X
	cqs_flush();
	exit(0);
}

static void parse_address(struct cqs_job *job, const char *text)
{
	const char *wrong = cqs_portal_parse(text, &job->portal);
	struct cqs_value *at = job->request.at;

	if (wrong)
		cqs_die_usage("--address cannot be '%s'\n%s", text, wrong);
	at[CQS_A_ADDRESS] = (struct cqs_value){ true, 0, job->portal.bytes, job->portal.len };
	at[CQS_A_SCOPE] = (struct cqs_value){ job->portal.scope, job->portal.scope };
	at[CQS_A_PORT] = (struct cqs_value){ job->portal.port, job->portal.port };
}

static const char *checked_name(const char *option, const char *name)
{
	bool is_valid = *name && strlen(name) <= CQS_MAX_IQN_LEN;

	for (const char *letter = name; *letter; letter++)
		is_valid &= !isspace((u8)*letter) && !iscntrl((u8)*letter);
	if (!is_valid)
		cqs_die_usage(
			"--%s cannot be '%s'\n"
			"give an iSCSI name of at most %d bytes, without spaces: iqn.2026-12.com.example:disk",
			option, name, CQS_MAX_IQN_LEN);
	return name;
}

static u64 parse_number(enum cqs_attribute type, const char *option, const char *text)
{
	const struct range *range = &ranges[type];
	u64 value = cqs_units_argument(range->unit, option, text, range->min, range->max);

	if (range->unit == CQS_SIZE && value % CQS_SECTOR_SIZE)
		cqs_die_usage("--%s %s is not whole sectors\ngive a multiple of %d bytes", option,
			      text, CQS_SECTOR_SIZE);
	return value;
}

error_t cqs_job_parse(struct cqs_job *job, const struct argp_option *options, int key,
		      const char *text)
{
	int type = key - CQS_LONG_ONLY;

	if (type <= 0 || type >= CQS_NR_ATTRIBUTES)
		return ARGP_ERR_UNKNOWN;
	while (options->key != key)
		options++;
	if (type == CQS_A_ADDRESS)
		parse_address(job, text);
	else if (type == CQS_A_TARGET_NAME || type == CQS_A_INITIATOR_NAME)
		job->request.at[type] =
			(struct cqs_value){ true, 0, checked_name(options->name, text) };
	else if (type == CQS_A_FAULT)
		cqs_request_set(&job->request, type, parse_fault(text));
	else
		cqs_request_set(&job->request, type,
				text ? parse_number(type, options->name, text) : 1);
	return 0;
}

static const struct argp_option fault_options[] = {
	{ "fault", CQS_SETS(FAULT), "FAULT", 0, "Commit a fault; 'help' lists them" },
	{ "fault-at", CQS_SETS(FAULT_AT), "N", 0, "At this I/O, counting from 1 (default 1)" },
	{ "fault-every", CQS_SETS(FAULT_EVERY), "N", 0, "And again after each N I/Os" },
	{ "delay", CQS_SETS(DELAY), "TIME", 0, "For the fault 'delay' (default 50ms)" },
	{},
};

static error_t parse_faults(int key, char *text, struct argp_state *state)
{
	const struct cqs_value *at = ((struct cqs_job *)state->input)->request.at;

	if (key == ARGP_KEY_END && !at[CQS_A_FAULT].number &&
	    (at[CQS_A_FAULT_AT].given || at[CQS_A_FAULT_EVERY].given || at[CQS_A_DELAY].given))
		cqs_die_usage("no fault is named\ngive --fault; '--fault help' lists them");
	return cqs_job_parse(state->input, fault_options, key, text);
}

const struct argp cqs_fault_argp = { fault_options, parse_faults };

void cqs_job_start(const struct cqs_job *job, enum cqs_command command)
{
	int err = cqs_kernel_try(command, &job->request);

	if (err == EADDRNOTAVAIL)
		cqs_die("no RDMA device has address %s\n%s%s", job->portal.host,
			CQS_HOW_TO_MAKE_A_DEVICE,
			command == CQS_CMD_LOAD_START ? "\nfor another machine's, give --target" :
							"");
	if (err == EADDRINUSE)
		cqs_die("%s\nstop it, or give another port: ADDRESS:PORT", cqs_kernel_complaint());
	if (err == ENOMEM)
		cqs_die("%s\nask for less with --size%s", cqs_kernel_complaint(),
			command == CQS_CMD_LOAD_START ? ", --bs, --depth or --connections" : "");
	if (err)
		cqs_die("%s", cqs_kernel_complaint());
}

json_t *cqs_job_settings(const struct cqs_job *job)
{
	json_t *settings = json_pack("{ss}", "address", job->portal.host);
	u64 fault = job->request.at[CQS_A_FAULT].number;

	json_object_update_new(settings, cqs_request_describe(&job->request));
	if (job->request.at[CQS_A_FAULT].given)
		json_object_set_new(settings, "fault", json_string(fault_names[fault]));
	return settings;
}
