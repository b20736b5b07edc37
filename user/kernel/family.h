/* SPDX-License-Identifier: GPL-2.0 */
/* Talks to the module. Replies are JSON, with the keys that cqscope.h gives the attributes. */
#ifndef CQS_FAMILY_H
#define CQS_FAMILY_H

#include "cqscope.h"
#include "util/json.h"

/* A request's attributes. The form of each says which of the members counts. */
struct cqs_request {
	struct cqs_value {
		bool given;
		u64 number;
		const void *bytes;
		size_t len;
	} at[CQS_NR_ATTRIBUTES];
	char *const *devices; /* ends with NULL */
};

static inline void cqs_request_set(struct cqs_request *request, enum cqs_attribute type, u64 number)
{
	request->at[type] = (struct cqs_value){ .given = true, .number = number };
}

/* The numbers, flags and strings of @request. */
json_t *cqs_request_describe(const struct cqs_request *request);

/* Each connects if need be. @request may be NULL. These two die of any error. */
json_t *cqs_kernel_call(enum cqs_command command, const struct cqs_request *request);
json_t *cqs_kernel_dump(enum cqs_command command, const struct cqs_request *request);

/* Returns 0 or an errno, which cqs_kernel_complaint() then explains. */
int cqs_kernel_try(enum cqs_command command, const struct cqs_request *request);
const char *cqs_kernel_complaint(void);

/* Whether the module is loaded and answers in this network namespace. */
bool cqs_kernel_is_reachable(void);

/* Ends this process's jobs and its temporary watch. */
void cqs_kernel_disconnect(void);

/* Returns a descriptor that is readable when there are events. */
int cqs_kernel_subscribe(void);

/* Appends the events that wait to @events. Those that did not fit leave a gap in "sequence". */
void cqs_kernel_take_events(json_t *events);

#endif
