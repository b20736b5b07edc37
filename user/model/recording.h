/* SPDX-License-Identifier: GPL-2.0 */
/* What one machine had recorded at one moment. A capture is one of these, as JSON. */
#ifndef CQS_RECORDING_H
#define CQS_RECORDING_H

#include "model/event.h"
#include "model/glance.h"
#include "model/history.h"
#include "model/incident.h"
#include "model/pending.h"
#include "model/port.h"
#include "model/profile.h"
#include "model/stat.h"

struct cqs_kernel {
	const char *release;
	const char *machine;
};

struct cqs_build {
	const char *module;
	const char *build_id;
};

struct cqs_builds {
	struct cqs_build *at;
	size_t nr;
};

struct cqs_recordings {
	struct cqs_recording **at;
	size_t nr;
};

/* From the module, only the parts that a command needs are read. The rest stay zeroed. */
struct cqs_recording {
	struct cqs_pool *pool; /* holds all of it */
	bool is_live; /* so the module knows its chains' ids */
	struct cqs_recordings programs; /* live: these are joined to each part that is read */
	struct cqs_origin *origin; /* only while it is read from a segment */

	bool lacks_module; /* it has only programs, and so no history */
	const char *written_by; /* may be absent */
	const char *time;
	struct cqs_optional_number read_ns; /* when the pending requests were read, exactly */
	const char *host; /* may be absent */
	const char *boot_id; /* likewise */
	struct cqs_kernel kernel;
	struct cqs_devices devices;
	struct cqs_builds build_ids;

	struct cqs_stat stat;
	struct cqs_chains chains;
	struct cqs_profile *profile; /* only in a capture of 'profile --save' */
	struct cqs_incidents incidents;
	struct cqs_pending pending;
	struct cqs_events *events; /* NULL if the module or the capture is too old to have any */
	struct cqs_ports ports; /* likewise, .at is NULL */
	struct cqs_regions regions; /* absent in an older capture, as is the next */
	struct cqs_seconds history;
	struct cqs_glance *glance; /* NULL unless it was taken */
};

extern const struct cqs_type cqs_recording_type;

/* When its pending requests were read, as exactly as it says. */
u64 cqs_recording_time(const struct cqs_recording *recording);

struct cqs_recording *cqs_recording_new(void);
void cqs_recording_free(struct cqs_recording *recording);

#endif
