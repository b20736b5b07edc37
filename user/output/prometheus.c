// SPDX-License-Identifier: GPL-2.0
/* The text exposition format, without timestamps, as node_exporter's textfile collector wants. */
#include <stdint.h>
#include <string.h>

#include "model/counters.h"
#include "output/stat.h"

/* The bounds are powers of two, 1 us to 34 s, where the module's buckets also end. */
#define FIRST_BOUND 10
#define LAST_BOUND 35

static void describe(const char *name, const char *type, const char *help)
{
	printf("# HELP cqscope_%s %s\n# TYPE cqscope_%s %s\n", name, help, name, type);
}

static void print_label(const char *gap, const char *name, const char *value)
{
	printf("%s%s=\"", gap, name);
	for (; *value; value++)
		printf("%s%c", *value == '"' || *value == '\\' ? "\\" : "", *value);
	putchar('"');
}

/* All of a sample but its value. @label may be NULL. */
static void begin(const char *name, const json_t *account, const char *label, const char *value)
{
	printf("cqscope_%s", name);
	print_label("{", "device", cqs_string(account, "device"));
	print_label(",", "owner", cqs_string(account, "owner"));
	if (label)
		print_label(",", label, value);
	fputs("} ", stdout);
}

static void print_posted(const json_t *accounts)
{
	const char *opcode;
	json_t *account, *count;

	describe("posted_total", "counter", "Work requests that the driver accepted");
	cqs_for_each(account, accounts) {
		json_object_foreach(json_object_get(account, "posted"), opcode, count) {
			begin("posted_total", account, "opcode", opcode);
			printf("%lld\n", json_integer_value(count));
		}
	}
}

static void print_counters(const json_t *accounts)
{
	static const struct {
		const char *total;
		const char *help;
	} metrics[] = {
#define X(name, key, help) { key "_total", help },
		CQS_COUNTERS(X)
#undef X
	};
	const json_t *account;

	for (int i = 0; i < CQS_NR_COUNTERS; i++) {
		const char *name = i == CQS_PENDING ? cqs_counter_keys[i] : metrics[i].total;

		describe(name, i == CQS_PENDING ? "gauge" : "counter", metrics[i].help);
		cqs_for_each(account, accounts) {
			begin(name, account, NULL, NULL);
			printf("%llu\n", cqs_number(account, cqs_counter_keys[i]));
		}
	}
}

static void print_histogram(const json_t *account)
{
	const json_t *histogram = json_object_get(account, "histogram");
	u64 count = cqs_histogram_up_to(histogram, UINT64_MAX);

	for (int power = FIRST_BOUND; power <= LAST_BOUND; power++) {
		char bound[32];

		snprintf(bound, sizeof(bound), "%.9f", (double)(1ULL << power) / NSEC_PER_SEC);
		begin("latency_seconds_bucket", account, "le", bound);
		printf("%llu\n", cqs_histogram_up_to(histogram, 1ULL << power));
	}
	begin("latency_seconds_bucket", account, "le", "+Inf");
	printf("%llu\n", count);
	begin("latency_seconds_sum", account, NULL, NULL);
	printf("%.9f\n", (double)cqs_number(histogram, "sum") / NSEC_PER_SEC);
	begin("latency_seconds_count", account, NULL, NULL);
	printf("%llu\n", count);
}

static bool belongs_to(const json_t *row, const json_t *account)
{
	return !strcmp(cqs_string(row, "device"), cqs_string(account, "device")) &&
	       !strcmp(cqs_string(row, "owner"), cqs_string(account, "owner"));
}

static void print_incidents(const json_t *accounts, const json_t *incidents)
{
	static const char *const kinds[] = { "error", "event", "unknown", "teardown" };
	const json_t *account, *incident;

	describe("incidents", "gauge", "Incidents in the log");
	cqs_for_each(account, accounts) {
		for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
			u64 count = 0;

			cqs_for_each(incident, incidents)
				count += belongs_to(incident, account) &&
					 !strcmp(cqs_string(incident, "kind"), kinds[i]);
			begin("incidents", account, "kind", kinds[i]);
			printf("%llu\n", count);
		}
	}
}

static void print_oldest(const json_t *accounts, const json_t *groups)
{
	const json_t *account, *group;

	describe("oldest_due_seconds", "gauge",
		 "Age of the oldest request whose completion is due");
	cqs_for_each(account, accounts) {
		u64 oldest = 0;

		cqs_for_each(group, groups) {
			if (belongs_to(group, account) && !cqs_flag(group, "idle"))
				oldest = MAX(oldest, cqs_number(group, "age_ns"));
		}
		begin("oldest_due_seconds", account, NULL, NULL);
		printf("%.9f\n", (double)oldest / NSEC_PER_SEC);
	}
}

static void print_iser(json_t *sides)
{
	const char *name, *branch;
	json_t *side, *count;

	describe("iser_commands_total", "counter", "READs and WRITEs of the module's own iSER");
	json_object_foreach(sides, name, side) {
		print_label("cqscope_iser_commands_total{", "side", name);
		printf("} %llu\n", cqs_number(side, "commands"));
	}
	describe("iser_errors_total", "counter", "Error branches of the module's own iSER");
	json_object_foreach(sides, name, side) {
		json_object_foreach(json_object_get(side, "errors"), branch, count) {
			print_label("cqscope_iser_errors_total{", "side", name);
			print_label(",", "branch", branch);
			printf("} %lld\n", json_integer_value(count));
		}
	}
}

static void print_total(const char *name, const char *help, u64 value)
{
	describe(name, "counter", help);
	printf("cqscope_%s %llu\n", name, value);
}

void cqs_prometheus_print(const json_t *stat, const json_t *incidents, const json_t *pending)
{
	const json_t *accounts = json_object_get(stat, "accounts"), *row;

	describe("watched", "gauge", "1 if the device is being watched");
	cqs_for_each(row, json_object_get(stat, "devices")) {
		print_label("cqscope_watched{", "device", cqs_string(row, "device"));
		printf("} %d\n", cqs_flag(row, "watched"));
	}
	print_posted(accounts);
	print_counters(accounts);
	describe("latency_seconds", "histogram",
		 "From post to poll, of signalled sends that succeed");
	cqs_for_each(row, accounts)
		print_histogram(row);
	print_incidents(accounts, json_object_get(incidents, "incidents"));
	print_oldest(accounts, json_object_get(pending, "pending"));
	print_iser(json_object_get(stat, "iser"));
	print_total("chains_dropped_total", "Call chains for which the store had no room",
		    cqs_number(json_object_get(stat, "store"), "dropped"));
	print_total("incidents_lost_total", "Incidents for which the log had no room",
		    cqs_number(stat, "lost"));
	print_total("queues_missed_total", "Queues that could not be followed",
		    cqs_number(stat, "missed"));
	print_total("strays_total", "Completions of destroyed QPs", cqs_number(stat, "strays"));
}
