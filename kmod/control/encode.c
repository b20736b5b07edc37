// SPDX-License-Identifier: GPL-2.0
/* Writes values as the attributes that uapi/cqscope.h describes. */
#include <net/netlink.h>

#include "control/encode.h"
#include "events/line.h"
#include "lib/text.h"

void cqs_encode_number(struct cqs_writer *w, enum cqs_attribute type, u64 value)
{
	w->full |= nla_put_u64_64bit(w->skb, type, value, CQS_A_PAD);
}

void cqs_encode_bool(struct cqs_writer *w, enum cqs_attribute type, bool value)
{
	w->full |= nla_put_u8(w->skb, type, value);
}

void cqs_encode_string(struct cqs_writer *w, enum cqs_attribute type, const char *text)
{
	if (text)
		w->full |= nla_put_string(w->skb, type, text);
}

void cqs_encode_escaped(struct cqs_writer *w, enum cqs_attribute type, const char *name)
{
	char text[CQS_NAME_LEN];

	cqs_text_escape(text, sizeof(text), name);
	cqs_encode_string(w, type, text);
}

void cqs_encode_address(struct cqs_writer *w, enum cqs_attribute type,
			const struct cqs_address *address)
{
	cqs_encode_string(w, type, cqs_address_text(address, false).text);
}

void cqs_encode_time(struct cqs_writer *w, enum cqs_attribute type, u64 clock_ns)
{
	cqs_encode_number(w, type, ktime_mono_to_real(clock_ns));
}

void cqs_encode_counts(struct cqs_writer *w, const u64 *counts, unsigned int nr)
{
	struct nlattr *nest = cqs_encode_begin(w, CQS_A_COUNTERS);

	/* Here the types are counters, so padding has the one type that is left: 0. */
	for (unsigned int i = 0; i < nr; i++)
		w->full |= nla_put_u64_64bit(w->skb, i + 1, counts[i], 0);
	cqs_encode_end(w, nest);
}

struct nlattr *cqs_encode_begin(struct cqs_writer *w, enum cqs_attribute type)
{
	struct nlattr *nest = nla_nest_start(w->skb, type);

	w->full |= !nest;
	return nest;
}

void cqs_encode_end(struct cqs_writer *w, struct nlattr *nest)
{
	if (nest)
		nla_nest_end(w->skb, nest);
}

void cqs_encode_histogram(struct cqs_writer *w, const struct cqs_histogram *histogram)
{
	struct nlattr *nest = cqs_encode_begin(w, CQS_A_LATENCY), *buckets;

	cqs_encode_number(w, CQS_A_SUM, histogram->sum);
	cqs_encode_number(w, CQS_A_MAX, histogram->max);
	buckets = nla_nest_start_noflag(w->skb, CQS_A_BUCKETS);
	w->full |= !buckets;
	for (unsigned int i = 0, end = cqs_histogram_end(histogram); i < end; i++) {
		struct cqs_bucket bucket = { .count = histogram->buckets[i] };

		if (bucket.count) {
			bucket.ns = cqs_histogram_middle(i);
			w->full |= nla_append(w->skb, sizeof(bucket), &bucket);
		}
	}
	cqs_encode_end(w, buckets);
	cqs_encode_end(w, nest);
}
