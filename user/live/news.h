/* SPDX-License-Identifier: GPL-2.0 */
/* For --follow: what the programs of a live recording have logged since the last look. */
#ifndef CQS_LIVE_NEWS_H
#define CQS_LIVE_NEWS_H

#include "model/recording.h"

/* @told remembers what has been returned, and starts as a new pool. */
struct cqs_event_list cqs_program_news_events(struct cqs_recording *recording,
					      struct cqs_pool *told);
struct cqs_incident_list cqs_program_news_incidents(struct cqs_recording *recording,
						    struct cqs_pool *told);

#endif
