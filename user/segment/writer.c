// SPDX-License-Identifier: GPL-2.0
#include <arpa/inet.h>
#include <linux/netlink.h>

#include "segment/writer.h"

/* The largest that a capture can hold. */
#define MAX_NUMBER (U64_MAX >> 1)

/* The checks bound every list, so a row cannot outgrow its room. */
static void append(struct cqs_writer *w, const void *bytes, size_t len)
{
	assert(w->len + NLA_ALIGN(len) <= sizeof(w->row));
	memcpy(w->row + w->len, bytes, len);
	memset(w->row + w->len + len, 0, NLA_ALIGN(len) - len);
	w->len += NLA_ALIGN(len);
}

static struct nlattr *put(struct cqs_writer *w, u16 type, const void *bytes, size_t len)
{
	struct nlattr *attribute = (void *)(w->row + w->len);

	append(w, &(struct nlattr){ NLA_HDRLEN + len, type }, NLA_HDRLEN);
	append(w, bytes, len);
	return attribute;
}

void cqs_encode_number(struct cqs_writer *w, enum cqs_attribute type, u64 value)
{
	value = min(value, MAX_NUMBER);
	put(w, type, &value, sizeof(value));
}

void cqs_encode_bool(struct cqs_writer *w, enum cqs_attribute type, bool value)
{
	put(w, type, &value, sizeof(value));
}

void cqs_encode_string(struct cqs_writer *w, enum cqs_attribute type, const char *text)
{
	if (text)
		put(w, type, text, strlen(text) + 1);
}

void cqs_escape(char *text, size_t size, const char *name)
{
	char *end = text + size - 1;

	for (; *name; name++) {
		bool is_plain = *name >= ' ' && *name <= '~';

		if (end - text < (is_plain ? 1 : 4))
			break;
		text += snprintf(text, end - text + 1, is_plain ? "%c" : "\\x%02x", (u8)*name);
	}
	*text = '\0';
}

void cqs_encode_escaped(struct cqs_writer *w, enum cqs_attribute type, const char *name)
{
	char text[4 * CQS_EVENT_DEVICE_LEN];

	cqs_escape(text, sizeof(text), name);
	cqs_encode_string(w, type, text);
}

void cqs_encode_address(struct cqs_writer *w, enum cqs_attribute type,
			const struct cqs_address *address)
{
	int family = address->family == CQS_ADDRESS_IPV4 ? AF_INET : AF_INET6;
	char text[INET6_ADDRSTRLEN];

	cqs_encode_string(w, type, inet_ntop(family, address->bytes, text, sizeof(text)));
}

void cqs_encode_time(struct cqs_writer *w, enum cqs_attribute type, u64 clock_ns)
{
	cqs_encode_number(w, type, clock_ns + w->segment->wall_offset_ns);
}

struct nlattr *cqs_encode_begin(struct cqs_writer *w, enum cqs_attribute type)
{
	return put(w, NLA_F_NESTED | type, "", 0);
}

void cqs_encode_end(struct cqs_writer *w, struct nlattr *nest)
{
	nest->nla_len = w->row + w->len - (u8 *)nest;
}

void cqs_encode_counts(struct cqs_writer *w, const u64 *counts, unsigned int nr)
{
	struct nlattr *nest = cqs_encode_begin(w, CQS_A_COUNTERS);

	for (unsigned int i = 0; i < nr; i++)
		cqs_encode_number(w, i + 1, counts[i]);
	cqs_encode_end(w, nest);
}

void cqs_encode_histogram(struct cqs_writer *w, const struct cqs_histogram *histogram)
{
	struct nlattr *nest = cqs_encode_begin(w, CQS_A_LATENCY), *buckets;

	cqs_encode_number(w, CQS_A_SUM, histogram->sum);
	cqs_encode_number(w, CQS_A_MAX, histogram->max);
	buckets = put(w, CQS_A_BUCKETS, "", 0);
	for (unsigned int i = 0; i < CQS_HISTOGRAM_BUCKETS; i++) {
		if (histogram->buckets[i])
			append(w,
			       &(struct cqs_bucket){ cqs_histogram_middle(i),
						     min(histogram->buckets[i], MAX_NUMBER) },
			       sizeof(struct cqs_bucket));
	}
	cqs_encode_end(w, buckets);
	cqs_encode_end(w, nest);
}

void cqs_row_end(struct cqs_writer *w)
{
	w->take((struct nlattr *)w->row, (int)w->len, w->context);
	w->len = 0;
}
