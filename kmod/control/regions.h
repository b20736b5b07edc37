/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CQS_CONTROL_REGIONS_H
#define CQS_CONTROL_REGIONS_H

#include <net/genetlink.h>

#include "control/table.h"
#include "watch/keys.h"

extern const struct cqs_table cqs_table_regions, cqs_table_region_owners;

int cqs_regions_get_status(struct sk_buff *skb, struct genl_info *info);
void cqs_encode_key_trace(struct cqs_writer *w, const struct cqs_key_trace *trace);

#endif
