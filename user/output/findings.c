// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>

#include "output/findings.h"
#include "output/frames.h"
#include "output/table.h"
#include "util/units.h"

void cqs_finding_print(const struct cqs_finding *finding)
{
	const struct cqs_finding_details *details = &finding->details;

	printf("%s  %s\n", cqs_finding_is_failure(finding) ? "FAILURE" : "WARNING",
	       finding->summary);
	cqs_list_for_each(line, &finding->evidence)
		printf("  %s\n", *line);
	cqs_list_for_each(party, &details->parties) {
		printf("  %s:\n", party->role);
		cqs_frames_print(4, &party->caller.stack);
	}
	if (details->then.text)
		printf("  Then: %s.\n", details->then.text);
	cqs_paragraph(2, finding->advice);
	printf("  (%s, %s %s", finding->code, details->ongoing ? "since" : "at",
	       cqs_date_text(finding->time_ns));
	if (details->incident.is_known)
		printf(", incident %llu", details->incident.value);
	puts(")\n");
}

const char *cqs_verdict_none_text(const struct cqs_verdict *verdict)
{
	if (verdict->was_watching)
		return "No failure was found in what was recorded.";
	return "Nothing was being watched, so earlier failures cannot be known. None shows now.";
}

static void print_list(const char *title, const struct cqs_texts *texts)
{
	if (texts->nr)
		puts(title);
	cqs_list_for_each(text, texts)
		printf("  %s\n", *text);
}

void cqs_verdict_print(const struct cqs_verdict *verdict)
{
	cqs_list_for_each(finding, &verdict->findings)
		cqs_finding_print(finding);
	if (!verdict->findings.nr)
		puts(cqs_verdict_none_text(verdict));
	print_list("Looked at:", &verdict->looked_at);
	print_list("Could not see:", &verdict->unseen);
}
