/* SPDX-License-Identifier: GPL-2.0 */
/* Reading a model. What is missing, or of another type, reads as 0, false or "". */
#ifndef CQS_JSON_H
#define CQS_JSON_H

#include <jansson.h>

#include "util/base.h"

static inline u64 cqs_number(const json_t *object, const char *key)
{
	return json_integer_value(json_object_get(object, key));
}

static inline bool cqs_flag(const json_t *object, const char *key)
{
	return json_is_true(json_object_get(object, key));
}

static inline const char *cqs_string(const json_t *object, const char *key)
{
	return json_string_value(json_object_get(object, key)) ?: "";
}

static inline void cqs_set_number(json_t *object, const char *key, u64 value)
{
	json_object_set_new(object, key, json_integer((json_int_t)value));
}

#define cqs_for_each(item, array) \
	for (size_t item##_at = 0; ((item) = json_array_get(array, item##_at)); item##_at++)

void cqs_json_print(const json_t *document);

#endif
