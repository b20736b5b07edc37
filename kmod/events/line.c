// SPDX-License-Identifier: GPL-2.0
/* An event as one line of names and values, for debugfs and for the console. */
#include "events/line.h"
#include "lib/text.h"
#include "record/event_reason.h"

struct cqs_address_text cqs_address_text(const struct cqs_address *address, bool with_port)
{
	struct cqs_address_text result = {};
	char *text = result.text;
	int len = 0;

	with_port = with_port && address->port;
	if (address->family == CQS_ADDRESS_IPV4)
		len = scnprintf(text, sizeof(result), "%pI4", address->bytes);
	else if (address->family == CQS_ADDRESS_IPV6)
		len = scnprintf(text, sizeof(result), with_port ? "[%pI6c]" : "%pI6c",
				address->bytes);
	if (with_port)
		scnprintf(text + len, sizeof(result) - len, ":%u", address->port);
	return result;
}

static __printf(2, 3) void add(char *line, const char *format, ...)
{
	size_t len = strlen(line);
	va_list args;

	va_start(args, format);
	vscnprintf(line + len, CQS_EVENT_LINE_LEN - len, format, args);
	va_end(args);
}

static void add_name(char *line, const char *key, const char *name)
{
	size_t len;

	if (!name || !name[0])
		return;
	add(line, " %s ", key);
	len = strlen(line);
	cqs_text_escape(line + len, CQS_EVENT_LINE_LEN - len, name);
}

static void add_number(char *line, const char *key, u32 number)
{
	if (number)
		add(line, " %s %u", key, number);
}

static void add_time(char *line, const char *key, u64 time_ns)
{
	u32 rest_ns;
	time64_t seconds = div_u64_rem(time_ns, NSEC_PER_SEC, &rest_ns);

	add(line, " %s %ptT.%06luZ", key, &seconds, rest_ns / NSEC_PER_USEC);
}

/* @line has room for CQS_EVENT_LINE_LEN bytes. Takes no lock. */
void cqs_event_line(const struct cqs_event *event, char *line)
{
	const struct cqs_event_numbers *numbers = &event->numbers;

	snprintf(line, CQS_EVENT_LINE_LEN, "id %llu", event->id);
	add_time(line, "time", event->time_ns);
	add(line, " type %s count %llu", cqs_event_type_names[event->type], event->count);
	if (event->count > 1)
		add_time(line, "last_time", event->last_ns);
	add_name(line, "device", event->device);
	add_number(line, "port", event->port);
	add_number(line, "qpn", event->qpn);
	add_name(line, "owner", event->owner);
	add_number(line, "pid", event->pid);
	add_number(line, "cm_id", event->cm_id);
	add_number(line, "ongoing", event->ongoing);
	add_name(line, "subject", event->subject);
	add_name(line, "detail", event->detail);
	if (event->type == CQS_EVENT_DEVICE_RENAMED)
		add_name(line, "old_name", event->old_name);
	if (event->error)
		add(line, " error %pe", ERR_PTR(-(long)event->error));
	add_name(line, "local", cqs_address_text(&event->ends.local, true).text);
	add_name(line, "remote", cqs_address_text(&event->ends.remote, true).text);
	add_name(line, "side", cqs_cm_side_name(event->ends.side));
	for (unsigned int i = 0; i < cqs_event_nr_numbers(event); i++) {
		add(line, " %s %llu", cqs_event_number_names[numbers->name[i]], numbers->value[i]);
		if (numbers->limit[i])
			add(line, "/%llu", numbers->limit[i]);
	}
	if (cqs_event_reason(event))
		add(line, " (%s)", cqs_event_reason(event));
}
