// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "report/html.h"
#include "util/units.h"

static u64 count_requests(const json_t *groups, bool idle)
{
	const json_t *group;
	u64 count = 0;

	cqs_for_each(group, groups)
		count += cqs_flag(group, "idle") == idle ? cqs_number(group, "count") : 0;
	return count;
}

static void write_groups(FILE *page, const json_t *groups, bool idle)
{
	const json_t *group;

	cqs_html_table(page, (const char *[]){ "Device", ">QP", "Owner", "Opcode", "Signalled",
					       ">Count", ">Age", "Posted by", NULL });
	cqs_for_each(group, groups) {
		if (cqs_flag(group, "idle") != idle)
			continue;
		cqs_html_queue(page, group);
		cqs_html(page, "<td>%s<td>%s<td class=n>%llu<td class=n>%s<td>",
			 cqs_string(group, "opcode"), cqs_flag(group, "signalled") ? "yes" : "no",
			 cqs_number(group, "count"), cqs_time_text(cqs_number(group, "age_ns")));
		cqs_html_poster(page, group);
	}
	cqs_html_table_end(page);
}

void cqs_report_pending(FILE *page, const json_t *model)
{
	const json_t *groups = json_object_get(model, "pending"), *queue;
	u64 idle = count_requests(groups, true);

	if (count_requests(groups, false))
		write_groups(page, groups, false);
	else
		cqs_html(page, "<p>No request is waiting for its completion.</p>\n");
	cqs_for_each(queue, json_object_get(model, "no_receives"))
		cqs_html(page, "<p class=loss>%s on %s QP %llu %s no receives left.</p>\n",
			 cqs_string(queue, "owner"), cqs_string(queue, "device"),
			 cqs_number(queue, "qpn"),
			 strcmp(cqs_string(queue, "evidence"), "device") ? "has" : "seems to have");
	if (!idle)
		return;
	cqs_html(
		page,
		"<details><summary>Idle, which is normal: posted receives and unsignalled requests (%llu)</summary>",
		idle);
	write_groups(page, groups, true);
	cqs_html(page, "</details>\n");
}
