// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "compare/points.h"

char *cqs_point_label(json_t *settings)
{
	const char *name;
	json_t *value;
	char *label;
	size_t len;
	FILE *out = cqs_must(open_memstream(&label, &len));

	json_object_foreach(settings, name, value) {
		char *text = cqs_setting_text(value);

		fprintf(out, "%s%s %s", ftell(out) ? ", " : "", name, text);
		free(text);
	}
	fclose(out);
	return cqs_must(label);
}

/* @places gives the index of each point by its label. */
static struct cqs_point *point_of(struct cqs_points *points, json_t *places, json_t *axes,
				  const struct cqs_run *run)
{
	json_t *settings = json_object(), *ignored;
	const char *name;
	size_t place;
	char *label;

	json_object_foreach(axes, name, ignored)
		json_object_set(settings, name, json_object_get(run->settings, name));
	label = cqs_point_label(settings);
	if (!json_object_get(places, label)) {
		cqs_set_number(places, label, points->nr);
		cqs_push(*points, { json_incref(settings) });
	}
	place = cqs_number(places, label);
	json_decref(settings);
	free(label);
	return &points->at[place];
}

/* @told has the settings that need no further warning. */
static void warn_of_settings(const struct cqs_results sides[2], const struct cqs_point *point,
			     int side, json_t *told, json_t *warnings)
{
	json_t *first = point->sides[0].at[0]->settings, *ignored;
	const char *name;

	cqs_each(run, point->sides[side]) {
		json_t *differing = json_object();

		cqs_settings_diff(differing, first, (*run)->settings);
		json_object_foreach(differing, name, ignored) {
			char *was = cqs_setting_text(json_object_get(first, name));
			char *is = cqs_setting_text(json_object_get((*run)->settings, name));

			if (!json_object_get(told, name))
				cqs_add_warning(warnings,
						"the settings differ: %s is %s in %s, but %s in %s",
						name, was, sides[0].name, is, sides[side].name);
			free(was);
			free(is);
		}
		json_object_update_new(told, differing);
	}
}

static void free_point(struct cqs_point *point)
{
	json_decref(point->settings);
	free(point->sides[0].at);
	free(point->sides[1].at);
}

static struct cqs_points sort_runs(const struct cqs_results sides[2])
{
	json_t *axes = json_copy(sides[0].axes), *places = json_object();
	struct cqs_points points = {};

	json_object_update(axes, sides[1].axes);
	for (int side = 0; side < 2; side++) {
		cqs_each(run, sides[side].runs) {
			struct cqs_point *point = point_of(&points, places, axes, run);

			cqs_push(point->sides[side], run);
		}
	}
	json_decref(axes);
	json_decref(places);
	return points;
}

static void require_common_point(const struct cqs_results sides[2], const struct cqs_points *all)
{
	cqs_each(point, *all) {
		if (point->sides[0].nr && point->sides[1].nr)
			return;
	}
	cqs_die("%s and %s have no point in common: one has %s, the other %s\n"
		"run both with the same settings",
		sides[0].name, sides[1].name, cqs_point_label(all->at[0].settings),
		cqs_point_label(all->at[all->nr - 1].settings));
}

struct cqs_points cqs_points_match(const struct cqs_results sides[2], json_t *warnings)
{
	struct cqs_points all = sort_runs(sides), common = {};
	json_t *told = json_object();

	require_common_point(sides, &all);
	json_object_set(told, sides[0].tool->label, json_true());
	cqs_each(point, all) {
		char *label = cqs_point_label(point->settings);

		if (point->sides[0].nr && point->sides[1].nr) {
			for (int side = 0; side < 2; side++)
				warn_of_settings(sides, point, side, told, warnings);
			cqs_push(common, *point);
		} else {
			cqs_add_warning(warnings, "%s is only in %s, and is not compared", label,
					sides[!point->sides[0].nr].name);
			free_point(point);
		}
		free(label);
	}
	json_decref(told);
	free(all.at);
	return common;
}

void cqs_points_free(struct cqs_points *points)
{
	cqs_each(point, *points)
		free_point(point);
	free(points->at);
}
