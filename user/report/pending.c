// SPDX-License-Identifier: GPL-2.0
#include "report/html.h"
#include "util/units.h"

static u64 count_requests(const struct cqs_pending *pending, bool idle)
{
	u64 count = 0;

	cqs_list_for_each(each, &pending->pending)
		count += each->group.idle == idle ? each->group.count : 0;
	return count;
}

static void write_groups(FILE *page, const struct cqs_pending *pending, bool idle)
{
	cqs_html_table(page, (const char *[]){ "Device", ">QP", "Owner", "Opcode", "Signalled",
					       ">Count", ">Age", "Posted by", NULL });
	cqs_list_for_each(each, &pending->pending) {
		if (each->group.idle != idle)
			continue;
		cqs_html_queue(page, &each->queue);
		cqs_html(page, "<td>%s<td>%s<td class=n>%llu<td class=n>%s<td>", each->group.opcode,
			 each->group.signalled ? "yes" : "no", each->group.count,
			 cqs_time_text(each->group.age_ns));
		cqs_html_poster(page, &each->group.poster);
	}
	cqs_html_table_end(page);
}

void cqs_report_pending(FILE *page, const struct cqs_recording *recording)
{
	const struct cqs_pending *pending = &recording->pending;
	u64 idle = count_requests(pending, true);

	if (count_requests(pending, false))
		write_groups(page, pending, false);
	else
		cqs_html(page, "<p>No request is waiting for its completion.</p>\n");
	cqs_list_for_each(starved, &pending->no_receives)
		cqs_html(page, "<p class=loss>%s on %s QP %llu %s no receives left.</p>\n",
			 starved->queue.owner, starved->queue.device, starved->queue.qpn.value,
			 cqs_starvation_is_inferred(starved) ? "seems to have" : "has");
	if (!idle)
		return;
	cqs_html(
		page,
		"<details><summary>Idle, which is normal: posted receives and unsignalled requests (%llu)</summary>",
		idle);
	write_groups(page, pending, true);
	cqs_html(page, "</details>\n");
}
