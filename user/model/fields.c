// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "model/fields.h"

bool cqs_field_is_required(const struct cqs_field *field)
{
	if (field->form == CQS_FORM_OPTIONAL_NUMBER || field->form == CQS_FORM_OPTIONAL_FLAG)
		return field->flags & CQS_REQUIRED;
	return !(field->flags & (CQS_OPTIONAL | CQS_NULLABLE | CQS_IF_TRUE));
}

static int by_name(const void *a, const void *b)
{
	return strcmp(*(const char *const *)a, *(const char *const *)b);
}

void cqs_map_sort(const struct cqs_field *field, struct cqs_list *map)
{
	cqs_sort_stably(map->at, map->nr, field->type->size, by_name);
}

/* Without a type that is @wanted, it visits frames. */
void cqs_fields_visit(const struct cqs_type *type, const void *object,
		      const struct cqs_type *wanted, cqs_visit_fn *visit, void *context)
{
	if (wanted && type == wanted)
		visit((void *)object, context);
	cqs_fields_for_each(field, type) {
		void *member = cqs_member(object, field), **pointer = member;
		const struct cqs_list *list = member;

		if (field->form == CQS_FORM_FRAMES && !wanted && *pointer)
			visit(*pointer, context);
		if (field->form == CQS_FORM_OBJECT || field->form == CQS_FORM_INLINE)
			cqs_fields_visit(field->type, member, wanted, visit, context);
		if (field->form == CQS_FORM_POINTER && *pointer)
			cqs_fields_visit(field->type, *pointer, wanted, visit, context);
		for (size_t i = 0; field->form == CQS_FORM_LIST && i < list->nr; i++)
			cqs_fields_visit(field->type, list->at + i * field->type->size, wanted,
					 visit, context);
	}
}

void cqs_fields_visit_frames(const struct cqs_type *type, const void *object, cqs_visit_fn *visit,
			     void *context)
{
	cqs_fields_visit(type, object, NULL, visit, context);
}
