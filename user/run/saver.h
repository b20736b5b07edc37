/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CQS_RUN_SAVER_H
#define CQS_RUN_SAVER_H

#include "model/recording.h"

/*
 * Saves the recording of one process in @folder, as HOST-PID.json, and replaces nothing there.
 * Returns the path, in the recording's pool; or NULL, and sets errno.
 */
const char *cqs_save_process(const char *folder, struct cqs_recording *recording);

#endif
