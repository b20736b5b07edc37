/* SPDX-License-Identifier: GPL-2.0 */
/* Where a command that only reads gets its recording: from a capture, or else from the module and the programs. */
#ifndef CQS_SOURCE_H
#define CQS_SOURCE_H

#include <argp.h>

#include "live/live.h"
#include "model/finding.h"
#include "model/fleet.h"

/* Child parsers: --debug-dir and --no-lines; and those with --from, or a plain FILE. */
extern const struct argp cqs_source_lines_argp;
extern const struct argp cqs_source_argp;

/* As the last, but it takes any number of captures, and folders of them. */
extern const struct argp cqs_source_several_argp;

/* As --from @path. */
void cqs_source_choose(const char *path);

/* For cqs_source_open_fleet(): one more capture, or all in a folder. */
void cqs_source_choose_another(const char *path);

/* Those that were chosen so. A caller that reads them itself hands over each, in this order. */
const struct cqs_texts *cqs_source_paths(void);
void cqs_source_hand_over(struct cqs_recording *recording);

/* The argument of --from, or NULL. */
const char *cqs_source_path(void);

static inline bool cqs_source_is_live(void)
{
	return !cqs_source_path();
}

/* The whole capture; or a live recording with the part that @read reads, unless that is NULL. */
struct cqs_recording *cqs_source_open(void (*read)(struct cqs_recording *recording));

/* As cqs_source_open(), for all the captures that were chosen. */
struct cqs_fleet *cqs_source_open_fleet(cqs_part_fn *read);
void cqs_source_close_fleet(struct cqs_fleet *fleet);

/* Gives the chains that the findings show their source lines. */
void cqs_source_name_parties(const struct cqs_findings *findings);

/* All parts and all their frames, for a command that writes them to a file. */
struct cqs_recording *cqs_source_open_whole(void);
void cqs_source_name_whole(struct cqs_recording *recording);

/* Gives the chains within @object, which belongs to @recording, their frames and source lines. */
void cqs_source_name_frames(struct cqs_recording *recording, const struct cqs_type *type,
			    void *object);

/* The same without source lines, for which debug files would have to be read. */
void cqs_source_fetch_frames(struct cqs_recording *recording, const struct cqs_type *type,
			     void *object);

/* Gives it all that its text shows, or its JSON. */
void cqs_source_complete_incident(struct cqs_recording *recording, struct cqs_incident *incident,
				  bool for_json);

#endif
