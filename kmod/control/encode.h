/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CQS_CONTROL_ENCODE_H
#define CQS_CONTROL_ENCODE_H

#include "lib/histogram.h"
#include "uapi/cqscope.h"

struct nlattr;

/* A message being written. Running out of room is noted once, and checked at the end. */
struct cqs_writer {
	struct sk_buff *skb;
	bool full;
};

typedef void cqs_encode_fn(struct cqs_writer *writer, const void *what);

void cqs_encode_number(struct cqs_writer *w, enum cqs_attribute type, u64 value);
void cqs_encode_nonzero(struct cqs_writer *w, enum cqs_attribute type, u64 value);
void cqs_encode_age(struct cqs_writer *w, enum cqs_attribute type, u64 since_ns, u64 now_ns);
void cqs_encode_bool(struct cqs_writer *w, enum cqs_attribute type, bool value);

/* The first is for printable text, and leaves out NULL. The second is for names from outside. */
void cqs_encode_string(struct cqs_writer *w, enum cqs_attribute type, const char *text);
void cqs_encode_escaped(struct cqs_writer *w, enum cqs_attribute type, const char *name);

struct nlattr *cqs_encode_begin(struct cqs_writer *w, enum cqs_attribute type);
void cqs_encode_end(struct cqs_writer *w, struct nlattr *nest);

/* One item of a MAP. */
void cqs_encode_pair(struct cqs_writer *w, const char *name, u64 count);
void cqs_encode_histogram(struct cqs_writer *w, const struct cqs_histogram *histogram);

#endif
