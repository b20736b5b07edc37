/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Records are written as the attributes that uapi/cqscope.h describes. The module does that for its
 * own, and the command for those of a program, so each has its own writer.
 */
#ifndef CQS_ENCODE_VALUES_H
#define CQS_ENCODE_VALUES_H

#include "lib/histogram.h"
#include "record/event.h"
#include "uapi/cqscope.h"

struct cqs_writer;
struct nlattr;

/* The writer provides these. */
void cqs_encode_number(struct cqs_writer *w, enum cqs_attribute type, u64 value);
void cqs_encode_bool(struct cqs_writer *w, enum cqs_attribute type, bool value);
void cqs_encode_counts(struct cqs_writer *w, const u64 *counts, unsigned int nr);
void cqs_encode_histogram(struct cqs_writer *w, const struct cqs_histogram *histogram);
struct nlattr *cqs_encode_begin(struct cqs_writer *w, enum cqs_attribute type);
void cqs_encode_end(struct cqs_writer *w, struct nlattr *nest);

/* The first is for printable text, and leaves out NULL. The second is for names from outside. */
void cqs_encode_string(struct cqs_writer *w, enum cqs_attribute type, const char *text);
void cqs_encode_escaped(struct cqs_writer *w, enum cqs_attribute type, const char *name);

/* Without its port. It has a family. */
void cqs_encode_address(struct cqs_writer *w, enum cqs_attribute type,
			const struct cqs_address *address);

/* Writes a time of cqs_clock_ns() as one since 1970. */
void cqs_encode_time(struct cqs_writer *w, enum cqs_attribute type, u64 clock_ns);

/* The rest build on those. */
void cqs_encode_nonzero(struct cqs_writer *w, enum cqs_attribute type, u64 value);
void cqs_encode_age(struct cqs_writer *w, enum cqs_attribute type, u64 since_ns, u64 now_ns);

/* One item of a MAP. */
void cqs_encode_pair(struct cqs_writer *w, const char *name, u64 count);

#endif
