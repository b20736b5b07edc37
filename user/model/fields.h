/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A field table describes a struct once. Netlink decoding, JSON in and out, and the validation of
 * captures all follow from it. The table of "struct NAME" is called NAME_type.
 *
 * A member's C type gives its form. A u64, bool or double is always there, and a capture that lacks
 * it is damaged. So whatever is added to a struct that captures already hold must be able to be
 * absent: a cqs_optional_number or cqs_optional_flag, or a text, pointer or list that is marked
 * CQS_OPTIONAL, and is NULL when absent.
 */
#ifndef CQS_FIELDS_H
#define CQS_FIELDS_H

#include "cqscope.h"
#include "util/texts.h"

struct cqs_optional_number {
	u64 value; /* 0 if absent */
	bool is_known;
};

struct cqs_optional_flag {
	bool value; /* false if absent */
	bool is_known;
};

#define cqs_known(number) ((struct cqs_optional_number){ number, true })

struct cqs_buckets {
	struct cqs_bucket *at;
	size_t nr;
};

struct cqs_frames;

enum cqs_form {
	CQS_FORM_END,
	CQS_FORM_NUMBER,
	CQS_FORM_OPTIONAL_NUMBER,
	CQS_FORM_FLAG,
	CQS_FORM_OPTIONAL_FLAG,
	CQS_FORM_REAL,
	CQS_FORM_TEXT,
	CQS_FORM_TEXTS, /* only written */
	CQS_FORM_BUCKETS,
	CQS_FORM_FRAMES,
	CQS_FORM_OBJECT,
	CQS_FORM_POINTER,
	CQS_FORM_INLINE,
	CQS_FORM_LIST,
	CQS_FORM_MAP,
};

enum {
	CQS_OPTIONAL = 1 << 0, /* a capture may lack it */
	CQS_REQUIRED = 1 << 1, /* a capture must have it, though the struct need not */
	CQS_NULLABLE = 1 << 2, /* optional, and written as null when absent */
	CQS_DATE = 1 << 3, /* a u64 of ns since 1970, and a date in JSON */
	CQS_CAPTURE_ONLY = 1 << 4, /* too bulky for --json */
	CQS_RAW = 1 << 5, /* a text that is not made printable when read */
	CQS_IF_TRUE = 1 << 6, /* a bool that JSON has only if it is true */
};

struct cqs_field {
	const char *key; /* NULL: not in JSON */
	const struct cqs_type *type; /* of what it nests */
	size_t offset;
	enum cqs_form form;
	unsigned int attribute; /* its number in the enclosing nest; 0: not in netlink */
	unsigned int flags;
};

struct cqs_type {
	size_t size;
	const struct cqs_field *fields; /* in the order in which JSON is written */
};

#define CQS_TYPE(tag, ...)                                     \
	{                                                      \
		sizeof(struct tag), (const struct cqs_field[]) \
		{                                              \
			__VA_ARGS__,                           \
			{                                      \
			}                                      \
		}                                              \
	}

/* clang-format off */
#define CQS_MEMBER(tag, member) (((struct tag *)0)->member)
#define CQS_FIELD(tag, member, key, attribute, type, form, ...) \
	{ key, type, offsetof(struct tag, member), form, attribute, __VA_ARGS__ }

/* In each of these, flags may follow. */
#define CQS_VALUE(tag, member, key, attribute, ...)				\
	CQS_FIELD(tag, member, key, attribute, NULL,				\
		  _Generic(CQS_MEMBER(tag, member),				\
			   u64 : CQS_FORM_NUMBER,				\
			   struct cqs_optional_number : CQS_FORM_OPTIONAL_NUMBER, \
			   bool : CQS_FORM_FLAG,				\
			   struct cqs_optional_flag : CQS_FORM_OPTIONAL_FLAG,	\
			   double : CQS_FORM_REAL,				\
			   const char * : CQS_FORM_TEXT,			\
			   struct cqs_texts : CQS_FORM_TEXTS,			\
			   struct cqs_buckets : CQS_FORM_BUCKETS,		\
			   struct cqs_frames * : CQS_FORM_FRAMES), __VA_ARGS__)

/* A "struct @inner", or a pointer to one. */
#define CQS_OBJECT(tag, member, key, attribute, inner, ...)			\
	CQS_FIELD(tag, member, key, attribute, &inner##_type,			\
		  _Generic(CQS_MEMBER(tag, member), struct inner : CQS_FORM_OBJECT, \
			   struct inner * : CQS_FORM_POINTER), __VA_ARGS__)

/* A struct whose keys stand among those of @tag. So do its attributes, if @attribute is 0. */
#define CQS_INLINE(tag, member, attribute, inner)				\
	CQS_FIELD(tag, member, NULL, attribute, &inner##_type,			\
		  _Generic(CQS_MEMBER(tag, member), struct inner : CQS_FORM_INLINE), 0)

/* A CQS_LIST_OF(struct @inner). In netlink, a nest of nests. */
#define CQS_LIST(tag, member, key, attribute, inner, ...)			\
	CQS_FIELD(tag, member, key, attribute, &inner##_type,			\
		  _Generic(CQS_MEMBER(tag, member).at, struct inner * : CQS_FORM_LIST), __VA_ARGS__)

/* A list whose items have two fields, a name and a value. It is sorted, and an object in JSON. */
#define CQS_MAP(tag, member, key, attribute, inner, ...)			\
	CQS_FIELD(tag, member, key, attribute, &inner##_type,			\
		  _Generic(CQS_MEMBER(tag, member).at, struct inner * : CQS_FORM_MAP), __VA_ARGS__)
/* clang-format on */

#define cqs_fields_for_each(field, type) \
	for (const struct cqs_field *(field) = (type)->fields; (field)->form; (field)++)

static inline void *cqs_member(const void *object, const struct cqs_field *field)
{
	return (char *)object + field->offset;
}

bool cqs_field_is_required(const struct cqs_field *field);

/* The name must be the first member of a map's items. */
void cqs_map_sort(const struct cqs_field *field, struct cqs_list *map);

typedef bool cqs_keep_fn(const void *item, void *context);
typedef void cqs_visit_fn(void *found, void *context);

/* Visits each struct of the type @wanted that is within @object, or is @object. */
void cqs_fields_visit(const struct cqs_type *type, const void *object,
		      const struct cqs_type *wanted, cqs_visit_fn *visit, void *context);

/* Visits each struct cqs_frames within @object, as often as it is referred to. */
void cqs_fields_visit_frames(const struct cqs_type *type, const void *object, cqs_visit_fn *visit,
			     void *context);

#endif
