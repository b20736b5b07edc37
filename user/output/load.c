// SPDX-License-Identifier: GPL-2.0
#include <unistd.h>

#include "output/load.h"
#include "util/units.h"

static double real(const json_t *object, const char *key)
{
	return json_real_value(json_object_get(object, key));
}

static void print_latency(const json_t *figures)
{
	const json_t *latency = json_object_get(figures, "latency_ns");

	if (!cqs_number(latency, "count")) {
		puts("no I/O ended");
		return;
	}
	printf("p50 %s, p99 %s, p99.9 %s, max %s\n", cqs_time_text(cqs_number(latency, "p50")),
	       cqs_time_text(cqs_number(latency, "p99")),
	       cqs_time_text(cqs_number(latency, "p999")),
	       cqs_time_text(cqs_number(latency, "max")));
}

void cqs_load_print_line(const char *label, const json_t *figures)
{
	printf("%8s %9.0f IOPS  ", label, real(figures, "iops"));
	print_latency(figures);
	cqs_flush();
}

void cqs_load_print(const json_t *result)
{
	const json_t *settings = json_object_get(result, "settings");
	double seconds = real(result, "seconds");
	u64 connections = cqs_number(settings, "connections");

	printf("Load     %s %s, %s, depth %llu, %llu connection%s%s%s, seed %llu\n",
	       cqs_flag(settings, "sequential") ? "sequential" : "random",
	       cqs_string(settings, "rw"), cqs_size_text(cqs_number(settings, "bs")),
	       cqs_number(settings, "depth"), connections, connections == 1 ? "" : "s",
	       *cqs_string(result, "device") ? " on " : "", cqs_string(result, "device"),
	       cqs_number(settings, "seed"));
	printf("I/Os     %llu in %.2f s: %.0f IOPS, %s/s\n", cqs_number(result, "ios"), seconds,
	       real(result, "iops"),
	       cqs_size_text(seconds ? (u64)((double)cqs_number(result, "bytes") / seconds) : 0));
	printf("Latency  ");
	print_latency(result);
	printf("Errors   %llu", cqs_number(result, "errors"));
	if (cqs_flag(settings, "verify"))
		printf(", and %llu miscompares", cqs_number(result, "miscompares"));
	putchar('\n');
	if (cqs_number(result, "unissued"))
		printf("Behind   %llu I/Os were due and never sent: the rate is more than was reached\n",
		       cqs_number(result, "unissued"));
}

void cqs_load_show_progress(const json_t *status, const json_t *settings)
{
	const char *goal = cqs_number(settings, "ios") ? "ios" : "duration_ns";
	double seconds = (double)cqs_number(status, "duration_ns") / NSEC_PER_SEC;

	if (!isatty(STDERR_FILENO))
		return;
	fputs("\r\033[K", stderr);
	if (status && !seconds)
		fputs("Getting ready...", stderr);
	else if (status)
		fprintf(stderr, "%3.0f%%  %llu I/Os, %.0f IOPS",
			MIN(100, 100.0 * (double)cqs_number(status, goal) /
					 (double)cqs_number(settings, goal)),
			cqs_number(status, "ios"), (double)cqs_number(status, "ios") / seconds);
}
