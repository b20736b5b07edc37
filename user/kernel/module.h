/* SPDX-License-Identifier: GPL-2.0 */
/* Finds and loads the module. */
#ifndef CQS_MODULE_H
#define CQS_MODULE_H

/*
 * Loads @file, or the installed module if that is NULL, after what it needs. Returns NULL, or a
 * message with the cause and, on further lines, the way out.
 */
char *cqs_module_try_load(const char *file);

/* Loads the installed module, or dies with that message. */
void cqs_module_load(void);

/* Loads one of the kernel's own modules, unless it is there already. Returns 0 or an errno. */
int cqs_module_load_stock(const char *name);

/* Unloads one of them, unless it is in use. */
void cqs_module_unload_stock(const char *name);

/* A field of modinfo for @file or the installed module; NULL if either is missing. */
char *cqs_module_info(const char *file, const char *key);

/* False for one that is built in. cqscope may be loaded, and yet not answer in this network namespace. */
bool cqs_module_is_loaded(const char *name);

#endif
