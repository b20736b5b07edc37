/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CQS_DATA_HOOKS_H
#define CQS_DATA_HOOKS_H

#include "watch/device.h"

CQS_DATA_HOOKS(CQS_DECLARE_HOOK)

#endif
