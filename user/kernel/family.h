/* SPDX-License-Identifier: GPL-2.0 */
/* Talks to the module. Each function connects if need be, and each @request may be NULL. */
#ifndef CQS_FAMILY_H
#define CQS_FAMILY_H

#include "kernel/request.h"
#include "model/fields.h"
#include "util/json.h"

/* These three die of any error. A reply is decoded into @object, which is cleared first. */
void cqs_kernel_do(enum cqs_command command, const struct cqs_request *request);
void cqs_kernel_get(enum cqs_command command, const struct cqs_request *request,
		    struct cqs_pool *pool, const struct cqs_type *type, void *object);

/* Appends an item to @list for each message, as that arrives. */
void cqs_kernel_dump(enum cqs_command command, const struct cqs_request *request,
		     struct cqs_pool *pool, const struct cqs_type *type, void *list);

/* The others cost no memory. @keep sees a passing copy of each item, and may not call the module. */
void cqs_kernel_dump_some(enum cqs_command command, const struct cqs_request *request,
			  struct cqs_pool *pool, const struct cqs_type *type, void *list,
			  cqs_keep_fn *keep, void *context);

/* Makes a list that is there even if it is empty, unless the module is of the first release. */
void cqs_kernel_dump_if_new(enum cqs_command command, const struct cqs_request *request,
			    struct cqs_pool *pool, const struct cqs_type *type, void *list);

/* These return 0 or an errno, which cqs_kernel_complaint() then explains. */
int cqs_kernel_try(enum cqs_command command, const struct cqs_request *request);
int cqs_kernel_try_get(enum cqs_command command, const struct cqs_request *request,
		       struct cqs_pool *pool, const struct cqs_type *type, void *object);
const char *cqs_kernel_complaint(void);

/* Whether the module is loaded and answers in this network namespace. */
bool cqs_kernel_is_reachable(void);

/* That module has no identities, CQs or user-space QPs, and refuses what asks for them. */
bool cqs_kernel_is_first_release(void);

/* Ends this process's jobs and its temporary watch. */
void cqs_kernel_disconnect(void);

/* Joins a multicast @group. Returns a descriptor that is readable when it has messages. */
int cqs_kernel_subscribe(const char *group);

/* Appends those that wait to @list. Any that did not fit leave a gap in the sequence numbers. */
void cqs_kernel_take_events(struct cqs_pool *pool, const struct cqs_type *type, void *list);

struct nlattr;
typedef void cqs_reply_fn(struct nlattr *first, int len, void *context);

/* As cqs_kernel_try(), but gives each reply's attributes to @take, which may not call the module. */
int cqs_kernel_converse(enum cqs_command command, int flags, const struct cqs_request *request,
			cqs_reply_fn *take, void *context);

#endif
