// SPDX-License-Identifier: GPL-2.0
#include "objdiff/digest.h"
#include "objdiff/sections.h"
#include "objdiff/traits.h"
#include "util/text.h"

void cqs_traits_add(struct cqs_traits *traits, const char *name, u64 digest, char *text)
{
	cqs_push(*traits, { cqs_must(strdup(name)), text, digest });
}

void cqs_traits_add_text(struct cqs_traits *traits, const char *name, char *text)
{
	cqs_traits_add(traits, name, cqs_digest_text(CQS_DIGEST_EMPTY, text), text);
}

void cqs_traits_add_symbol(struct cqs_traits *traits, const struct cqs_object *object,
			   const struct cqs_symbol *symbol)
{
	static const char *const visibilities[] = { "", ", internal", ", hidden", ", protected" };
	const char *binding = symbol->is_weak ? "weak" : "global";

	if (symbol->section || symbol->is_common)
		cqs_traits_add_text(traits, "section",
				    symbol->section ? cqs_section_role(object, symbol->section) :
						      cqs_format(".data"));
	cqs_traits_add_text(traits, "linkage",
			    symbol->unit ?
				    cqs_format("static") :
				    cqs_format("%s%s", binding, visibilities[symbol->visibility]));
}

u64 cqs_traits_digest(const struct cqs_traits *traits)
{
	u64 sum = 0;

	cqs_each(trait, *traits)
		sum += cqs_digest_number(cqs_digest_text(CQS_DIGEST_EMPTY, trait->name),
					 trait->digest);
	return sum;
}

static void add_phrase(json_t *phrases, const char *name, const char *old, const char *new)
{
	char *phrase;

	if (!old[0] || !new[0])
		phrase = cqs_format("%s", name);
	else if (strcmp(old, new) != 0)
		phrase = cqs_format("%s: %s -> %s", name, old, new);
	else
		phrase = cqs_format("%s: %s differs", name, new);
	json_array_append_new(phrases, cqs_text_to_json(phrase));
	free(phrase);
}

json_t *cqs_traits_diff(const struct cqs_traits *old, const struct cqs_traits *new)
{
	json_t *phrases = json_array(), *unpaired = json_object();

	cqs_each(is, *new)
		json_object_set_new_nocheck(unpaired, is->name, json_integer(is - new->at));
	cqs_each(was, *old) {
		const json_t *place = json_object_get(unpaired, was->name);
		const struct cqs_trait *is = place ? &new->at[json_integer_value(place)] : NULL;

		if (!is || is->digest != was->digest)
			add_phrase(phrases, was->name, was->text, is ? is->text : "none");
		json_object_del(unpaired, was->name);
	}
	cqs_each(is, *new) {
		if (json_object_get(unpaired, is->name))
			add_phrase(phrases, is->name, "none", is->text);
	}
	json_decref(unpaired);
	return phrases;
}

void cqs_traits_free(struct cqs_traits *traits)
{
	cqs_each(trait, *traits) {
		free(trait->name);
		free(trait->text);
	}
	free(traits->at);
}
