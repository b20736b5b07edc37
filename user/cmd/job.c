// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <errno.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "cmd/job.h"
#include "kernel/sysfs.h"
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

static struct cqs_portal parse_portal(const char *option, const char *text)
{
	struct cqs_portal portal;
	const char *wrong = cqs_portal_parse(text, &portal);

	if (wrong)
		cqs_die_usage("--%s cannot be '%s'\n%s", option, text, wrong);
	return portal;
}

void cqs_job_set_address(struct cqs_job *job, struct cqs_portal address)
{
	struct cqs_value *at = job->request.at;

	job->portal = address;
	at[CQS_A_ADDRESS] = (struct cqs_value){ true, 0, job->portal.bytes, address.len };
	at[CQS_A_SCOPE] = (struct cqs_value){ address.scope, address.scope };
	at[CQS_A_PORT] = (struct cqs_value){ address.port, address.port };
}

void cqs_job_set_source(struct cqs_job *job, struct cqs_portal source)
{
	struct cqs_value *at = job->request.at;

	job->source = source;
	at[CQS_A_SOURCE_ADDRESS] = (struct cqs_value){ true, 0, job->source.bytes, source.len };
	at[CQS_A_SOURCE_SCOPE] = (struct cqs_value){ source.scope, source.scope };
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

static bool is_permitted(enum cqs_attribute type, const char *text)
{
	const struct range *range = &ranges[type];
	u64 value;

	return cqs_units_parse(range->unit, text, &value) && value >= range->min &&
	       value <= range->max && (range->unit != CQS_SIZE || value % CQS_SECTOR_SIZE == 0);
}

/* "1,024" and "16,384" bytes make no sense as lists. "1,128" does, and so it is one. */
static bool separates_thousands(enum cqs_attribute type, const char *text)
{
	char *copy = cqs_format("%s", text), *rest = copy;
	bool is_list = true;

	while (rest) {
		const char *item = strsep(&rest, ",");

		is_list &= *item != '0' && is_permitted(type, item);
	}
	free(copy);
	return !is_list && cqs_units_parse(ranges[type].unit, text, &(u64){ 0 });
}

static void add_value(struct cqs_job_values *values, const char *option, u64 value)
{
	size_t at = 0;

	while (at < values->nr && values->at[at] < value)
		at++;
	if (at < values->nr && values->at[at] == value)
		return;
	if (values->nr == ARRAY_SIZE(values->at))
		cqs_die_usage("--%s has too many values\ngive at most %zu", option,
			      ARRAY_SIZE(values->at));
	memmove(&values->at[at + 1], &values->at[at], (values->nr++ - at) * sizeof(value));
	values->at[at] = value;
}

struct cqs_job_values cqs_job_parse_values(enum cqs_attribute type, const char *option,
					   const char *text)
{
	struct cqs_job_values values = { .is_list = strchr(text, ',') &&
						    !separates_thousands(type, text) };
	char *copy = cqs_format("%s", text), *rest = copy;

	while (rest) {
		const char *item = strsep(&rest, values.is_list ? "," : "");

		/* A list may end with a comma. */
		if (rest || !values.nr || item[strspn(item, " ")])
			add_value(&values, option, parse_number(type, option, item));
	}
	free(copy);
	return values;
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
		cqs_job_set_address(job, parse_portal(options->name, text));
	else if (type == CQS_A_SOURCE_ADDRESS)
		cqs_job_set_source(job, parse_portal(options->name, text));
	else if (type == CQS_A_DEVICE)
		job->request.at[type] = (struct cqs_value){ true, 0, text };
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

const char *cqs_job_start(struct cqs_pool *pool, const struct cqs_job *job,
			  enum cqs_command command)
{
	int err = cqs_kernel_try(command, &job->request);
	const char *complaint = cqs_kernel_complaint();
	bool is_load = command == CQS_CMD_LOAD_START;

	if (err == EADDRNOTAVAIL)
		return cqs_pool_format(pool, "no RDMA device has address %s\n%s%s",
				       job->portal.host, CQS_HOW_TO_MAKE_A_DEVICE,
				       is_load ? "\nfor another machine's, give --target" : "");
	if (err == EADDRINUSE)
		return cqs_pool_format(pool, "%s\nstop it, or give another port: ADDRESS:PORT",
				       complaint);
	if (err == ENOMEM)
		return cqs_pool_format(
			pool,
			"%s\nask for less with --size%s, or end other jobs\n"
			"/sys/module/cqscope/parameters/memory_budget_mb sets the budget",
			complaint, is_load ? ", --bs, --depth or --connections" : "");
	return err ? cqs_pool_text(pool, complaint) : NULL;
}

struct cqs_job_settings cqs_job_settings(const struct cqs_job *job)
{
	const struct cqs_value *at = job->request.at;
	struct cqs_job_settings settings = {
		.address = job->portal.host,
		.source = job->source.len ? job->source.host : NULL,
		.soft = job->soft,
		.fault = at[CQS_A_FAULT].given ? fault_names[at[CQS_A_FAULT].number] : NULL,
	};

	cqs_fields_for_each(field, &cqs_job_settings_type) {
		const struct cqs_value *value = &at[field->attribute];
		void *member = cqs_member(&settings, field);

		if (!value->given)
			continue;
		if (field->form == CQS_FORM_TEXT)
			*(const char **)member = value->bytes;
		else if (field->form == CQS_FORM_OPTIONAL_FLAG)
			*(struct cqs_optional_flag *)member =
				(struct cqs_optional_flag){ value->number, true };
		else
			*(struct cqs_optional_number *)member = cqs_known(value->number);
	}
	return settings;
}
