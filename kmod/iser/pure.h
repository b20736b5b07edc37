/* SPDX-License-Identifier: GPL-2.0 */
/* All that the parsers may use. They keep no state of the kernel's, so they can be fuzzed outside. */
#ifndef CQS_PURE_H
#define CQS_PURE_H

#include <linux/kernel.h>
#include <linux/string.h>
#include <scsi/iscsi_proto.h>
#include <scsi/iser.h>

#include "compat.h"

#endif
