// SPDX-License-Identifier: GPL-2.0
/* The text exposition format, without timestamps, as node_exporter's textfile collector wants. */
#include <stdint.h>
#include <stdio.h>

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
static void begin(const char *name, const struct cqs_queue *account, const char *label,
		  const char *value)
{
	printf("cqscope_%s", name);
	print_label("{", "device", account->id.device);
	print_label(",", "owner", account->id.owner);
	if (label)
		print_label(",", label, value);
	fputs("} ", stdout);
}

static void print_by_opcode(const char *name, const struct cqs_queue *account,
			    const struct cqs_counts *counts)
{
	cqs_list_for_each(each, counts) {
		begin(name, account, "opcode", each->name);
		printf("%llu\n", each->count);
	}
}

static void print_posted(const struct cqs_queues *accounts)
{
	describe("posted_total", "counter", "Work requests that the driver accepted");
	cqs_list_for_each(account, accounts)
		print_by_opcode("posted_total", account, &account->counters.posted);
}

static void print_counters(const struct cqs_queues *accounts)
{
	static const struct {
		const char *total;
		const char *help;
	} metrics[] = {
#define X(name, key, help) { key "_total", help },
		CQS_COUNTERS(X)
#undef X
	};

	for (int i = 0; i < CQS_NR_COUNTERS; i++) {
		const char *name = i == CQS_PENDING ? cqs_counter_keys[i] : metrics[i].total;

		if (accounts->nr && !accounts->at->counters.outcomes.of[i].is_known)
			continue;
		describe(name, i == CQS_PENDING ? "gauge" : "counter", metrics[i].help);
		cqs_list_for_each(account, accounts) {
			begin(name, account, NULL, NULL);
			printf("%llu\n", cqs_counter(&account->counters, i));
		}
	}
}

static void print_histogram(struct cqs_pool *pool, const char *name,
			    const struct cqs_queue *account, const struct cqs_histogram *histogram)
{
	const char *bucket = cqs_pool_format(pool, "%s_bucket", name);
	u64 count = cqs_histogram_up_to(histogram, UINT64_MAX);

	for (int power = FIRST_BOUND; power <= LAST_BOUND; power++) {
		char bound[32];

		snprintf(bound, sizeof(bound), "%.9f", (double)(1ULL << power) / NSEC_PER_SEC);
		begin(bucket, account, "le", bound);
		printf("%llu\n", cqs_histogram_up_to(histogram, 1ULL << power));
	}
	begin(bucket, account, "le", "+Inf");
	printf("%llu\n", count);
	begin(cqs_pool_format(pool, "%s_sum", name), account, NULL, NULL);
	printf("%.9f\n", (double)histogram->sum / NSEC_PER_SEC);
	begin(cqs_pool_format(pool, "%s_count", name), account, NULL, NULL);
	printf("%llu\n", count);
}

/* The module counts them, so that a scrape need not read the log. Its first release did not. */
static u64 count_incidents(const struct cqs_queue *account, const struct cqs_incidents *log,
			   const char *kind)
{
	u64 count = 0;

	if (account->incidents.at)
		return cqs_counts_get(&account->incidents, kind);
	cqs_list_for_each(incident, &log->incidents)
		count += cqs_queue_belongs(&incident->queue, &account->id) &&
			 cqs_incident_is(incident, kind);
	return count;
}

static void print_incidents(const struct cqs_queues *accounts, const struct cqs_incidents *log)
{
	describe("incidents", "gauge", "Incidents in the log");
	cqs_list_for_each(account, accounts) {
		for (size_t i = 0; i < CQS_NR_KINDS; i++) {
			begin("incidents", account, "kind", cqs_incident_kinds[i]);
			printf("%llu\n", count_incidents(account, log, cqs_incident_kinds[i]));
		}
	}
}

static void print_oldest(const struct cqs_queues *accounts, const struct cqs_pending *pending)
{
	describe("oldest_due_seconds", "gauge",
		 "Age of the oldest request whose completion is due");
	cqs_list_for_each(account, accounts) {
		u64 oldest = 0;

		cqs_list_for_each(each, &pending->pending) {
			if (!each->group.idle && cqs_queue_belongs(&each->queue, &account->id))
				oldest = MAX(oldest, each->group.age_ns);
		}
		begin("oldest_due_seconds", account, NULL, NULL);
		printf("%.9f\n", (double)oldest / NSEC_PER_SEC);
	}
}

static void print_branches(const char *name, const struct cqs_iser_side *side)
{
	cqs_list_for_each(branch, &side->errors) {
		print_label("cqscope_iser_errors_total{", "side", name);
		print_label(",", "branch", branch->name);
		printf("} %llu\n", branch->count);
	}
}

static void print_iser(const struct cqs_iser *iser)
{
	describe("iser_commands_total", "counter", "READs and WRITEs of the module's own iSER");
	printf("cqscope_iser_commands_total{side=\"initiator\"} %llu\n", iser->initiator.commands);
	printf("cqscope_iser_commands_total{side=\"target\"} %llu\n", iser->target.commands);
	describe("iser_errors_total", "counter", "Error branches of the module's own iSER");
	print_branches("initiator", &iser->initiator);
	print_branches("target", &iser->target);
}

static void print_total(const char *name, const char *help, u64 value)
{
	describe(name, "counter", help);
	printf("cqscope_%s %llu\n", name, value);
}

static void print_command_counters(const struct cqs_queues *accounts)
{
	static const struct {
		const char *total;
		const char *help;
	} metrics[] = {
#define X(name, key, help) { "commands_" key "_total", help },
		CQS_COMMAND_COUNTERS(X)
#undef X
	};

	for (int i = 0; i < CQS_NR_COMMAND_COUNTERS; i++) {
		const char *name = i == CQS_COMMANDS_PENDING ? "commands_pending" :
							       metrics[i].total;

		describe(name, i == CQS_COMMANDS_PENDING ? "gauge" : "counter", metrics[i].help);
		cqs_list_for_each(account, accounts) {
			begin(name, account, NULL, NULL);
			printf("%llu\n", cqs_command_counter(&account->counters, i));
		}
	}
}

static void print_work(const struct cqs_recording *recording)
{
	const struct cqs_queues *accounts = &recording->stat.traffic.accounts;

	describe("bytes_total", "counter", "Bytes that were posted, and for recv that arrived");
	cqs_list_for_each(account, accounts)
		print_by_opcode("bytes_total", account, &account->counters.bytes);
	print_command_counters(accounts);
	describe("command_latency_seconds", "histogram",
		 "From a command's send or arrival to its answer");
	cqs_list_for_each(account, accounts) {
		if (account->counters.commands)
			print_histogram(recording->pool, "command_latency_seconds", account,
					&account->counters.commands->histogram);
	}
	describe("oldest_command_seconds", "gauge",
		 "Age of the oldest command that is owed an answer");
	cqs_list_for_each(account, accounts) {
		begin("oldest_command_seconds", account, NULL, NULL);
		printf("%.9f\n",
		       (double)cqs_oldest_command_ns(&recording->pending.commands, &account->id) /
			       NSEC_PER_SEC);
	}
}

static void print_regions(const struct cqs_region_totals *totals)
{
	describe("regions", "gauge", "Memory regions that are known to be live");
	cqs_list_for_each(each, &totals->owners) {
		begin("regions", &(struct cqs_queue){ { each->device, each->owner } }, NULL, NULL);
		printf("%llu\n", each->live);
	}
	print_total("regions_dropped_total", "Memory regions for which there was no room",
		    totals->dropped);
}

void cqs_prometheus_print_findings(const struct cqs_findings *findings)
{
	static const char *const severities[] = { "failure", "warning" };

	describe("findings", "gauge", "What 'cqscope why' finds, of the last ten minutes");
	for (size_t i = 0; i < CQS_NR_FINDING_CODES * ARRAY_SIZE(severities); i++) {
		const char *code = cqs_finding_codes[i / ARRAY_SIZE(severities)];
		const char *severity = severities[i % ARRAY_SIZE(severities)];
		size_t nr = 0;

		cqs_list_for_each(finding, findings)
			nr += cqs_text_is(finding->code, code) &&
			      cqs_text_is(finding->severity, severity);
		printf("cqscope_findings{code=\"%s\",severity=\"%s\"} %zu\n", code, severity, nr);
	}
}

void cqs_prometheus_print(const struct cqs_recording *recording)
{
	const struct cqs_queues *accounts = &recording->stat.traffic.accounts;
	const struct cqs_status *status = &recording->stat.status;

	describe("watched", "gauge", "1 if the device is being watched");
	cqs_list_for_each(device, &status->devices) {
		print_label("cqscope_watched{", "device", device->name);
		printf("} %d\n", device->watched);
	}
	print_posted(accounts);
	print_counters(accounts);
	describe("latency_seconds", "histogram",
		 "From post to poll, of signalled sends that succeed");
	cqs_list_for_each(row, accounts)
		print_histogram(recording->pool, "latency_seconds", row, &row->counters.histogram);
	print_incidents(accounts, &recording->incidents);
	print_oldest(accounts, &recording->pending);
	if (recording->pending.commands.at)
		print_work(recording);
	if (recording->stat.regions)
		print_regions(recording->stat.regions);
	print_iser(status->iser);
	print_total("chains_dropped_total", "Call chains for which the store had no room",
		    status->store.dropped);
	print_total("incidents_lost_total", "Incidents for which the log had no room",
		    status->lost);
	print_total("queues_missed_total", "Queues that could not be followed", status->missed);
	print_total("strays_total", "Completions of destroyed QPs", status->strays);
	if (status->errors_seen.is_known)
		print_total("errors_seen_total",
			    "Failed completions and fatal events, which no reset clears",
			    status->errors_seen.value);
}
