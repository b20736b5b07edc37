/* SPDX-License-Identifier: GPL-2.0 */
/* Memory regions and their keys. */
#ifndef CQS_ENCODE_REGIONS_H
#define CQS_ENCODE_REGIONS_H

#include "encode/values.h"
#include "record/regions.h"

void cqs_encode_region(struct cqs_writer *w, const char *device,
		       const struct cqs_region_info *info);

#endif
