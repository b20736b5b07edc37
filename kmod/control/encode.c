// SPDX-License-Identifier: GPL-2.0
/* Writes values as the attributes that uapi/cqscope.h describes. */
#include <net/netlink.h>

#include "control/encode.h"
#include "lib/text.h"

void cqs_encode_number(struct cqs_writer *w, enum cqs_attribute type, u64 value)
{
	w->full |= nla_put_u64_64bit(w->skb, type, value, CQS_A_PAD);
}

/* For a number whose 0 means that it is not known. */
void cqs_encode_nonzero(struct cqs_writer *w, enum cqs_attribute type, u64 value)
{
	if (value)
		cqs_encode_number(w, type, value);
}

/* The clock can step back a little while it is being adjusted. */
void cqs_encode_age(struct cqs_writer *w, enum cqs_attribute type, u64 since_ns, u64 now_ns)
{
	cqs_encode_number(w, type, max_t(s64, now_ns - since_ns, 0));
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

void cqs_encode_pair(struct cqs_writer *w, const char *name, u64 count)
{
	struct nlattr *item = cqs_encode_begin(w, CQS_A_ITEM);

	cqs_encode_string(w, CQS_A_NAME, name);
	cqs_encode_number(w, CQS_A_COUNT, count);
	cqs_encode_end(w, item);
}

void cqs_encode_histogram(struct cqs_writer *w, const struct cqs_histogram *histogram)
{
	struct nlattr *nest = cqs_encode_begin(w, CQS_A_LATENCY), *buckets;

	cqs_encode_number(w, CQS_A_SUM, histogram->sum);
	cqs_encode_number(w, CQS_A_MAX, histogram->max);
	buckets = nla_nest_start_noflag(w->skb, CQS_A_BUCKETS);
	w->full |= !buckets;
	for (unsigned int i = 0; i < CQS_HISTOGRAM_BUCKETS; i++) {
		struct cqs_bucket bucket = { cqs_histogram_middle(i), histogram->buckets[i] };

		if (bucket.count)
			w->full |= nla_append(w->skb, sizeof(bucket), &bucket);
	}
	cqs_encode_end(w, buckets);
	cqs_encode_end(w, nest);
}
