/* SPDX-License-Identifier: GPL-2.0 */
/* The runs of a benchmark, whichever tool made them. */
#ifndef CQS_RESULTS_H
#define CQS_RESULTS_H

#include "util/json.h"
#include "util/vector.h"

/* Each P999 follows its P99. */
enum cqs_figure {
	CQS_FIGURE_IOPS,
	CQS_FIGURE_BANDWIDTH,
	CQS_FIGURE_MEAN,
	CQS_FIGURE_P50,
	CQS_FIGURE_P99,
	CQS_FIGURE_P999,
	CQS_FIGURE_READ_P99,
	CQS_FIGURE_READ_P999,
	CQS_FIGURE_WRITE_P99,
	CQS_FIGURE_WRITE_P999,
	CQS_FIGURE_TRIM_P99,
	CQS_FIGURE_TRIM_P999,
	CQS_FIGURE_TIME,
	CQS_FIGURE_VALUE,
	CQS_NR_FIGURES,
};

enum cqs_better {
	CQS_BETTER_UNKNOWN,
	CQS_BETTER_HIGHER,
	CQS_BETTER_LOWER,
};

#define CQS_UNIT_NS "ns"
#define CQS_UNIT_BYTES_PER_SECOND "B/s"

struct cqs_figure_info {
	const char *key, *label, *unit;
	enum cqs_better better;
};

extern const struct cqs_figure_info cqs_figures[CQS_NR_FIGURES];

struct cqs_measurement {
	double value; /* 0 if the run has none */
	double resolution; /* of the tool, as a share of the value */
};

struct cqs_run {
	json_t *settings; /* an object */
	size_t invocation; /* the same for the runs that one start of the tool made */
	struct cqs_measurement figures[CQS_NR_FIGURES];
};

struct cqs_tool {
	const char *name;
	const char *way_to_repeat;
	const char *label; /* the setting that only names a run; may be NULL */
};

struct cqs_results {
	char *name; /* of the file */
	const struct cqs_tool *tool;
	char *unit; /* what follows each number of a column; may be NULL */
	CQS_DECLARE_VECTOR(struct cqs_run, runs);
	size_t nr_invocations;
	json_t *axes; /* its keys are the settings that tell the points of a sweep apart */
	json_t *warnings;
};

struct cqs_results cqs_results_new(const char *name);
void cqs_results_free(struct cqs_results *results);

/* Dies if the file already holds another tool's. */
void cqs_results_begin_invocation(struct cqs_results *results, const struct cqs_tool *tool);

/* Keeps a reference to @settings. The run is valid until the next is added. */
struct cqs_run *cqs_results_add_run(struct cqs_results *results, json_t *settings);

/* Makes an axis of @setting, or of any if that is NULL, if it varies from run number @first on. */
void cqs_results_find_axes(struct cqs_results *results, size_t first, const char *setting);

__printf(2, 3) void cqs_add_warning(json_t *warnings, const char *format, ...);

/* As it is shown and compared; to be freed. @value may be NULL. */
char *cqs_setting_text(const json_t *value);

/* Adds to @names, an object, each setting that @a and @b differ in. */
void cqs_settings_diff(json_t *names, json_t *a, json_t *b);

#endif
