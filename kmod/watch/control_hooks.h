/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CQS_CONTROL_HOOKS_H
#define CQS_CONTROL_HOOKS_H

#include "watch/device.h"

CQS_ENDING_HOOKS(CQS_DECLARE_HOOK)
CQS_MAKING_HOOKS(CQS_DECLARE_HOOK)

#endif
