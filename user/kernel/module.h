/* SPDX-License-Identifier: GPL-2.0 */
/* Loads the installed module and what it needs, or dies with the cause. */
#ifndef CQS_MODULE_H
#define CQS_MODULE_H

void cqs_module_load(void);

#endif
