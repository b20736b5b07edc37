/* SPDX-License-Identifier: GPL-2.0 */
/* Finds the functions that this library stands in for. */
#ifndef CQS_PRELOAD_REAL_H
#define CQS_PRELOAD_REAL_H

#define CQS_EXPORT __attribute__((visibility("default")))

#define CQS_LIBIBVERBS "libibverbs.so.1"
#define CQS_LIBRDMACM "librdmacm.so.1"

/* What the code at @caller would have got for @name without us, or NULL. Keeps errno. */
void *cqs_find_real(const char *library, const char *name, const void *caller);

/* It is looked up each time, since its library can be unloaded. */
#define cqs_real(library, function) \
	((typeof(function) *)cqs_find_real(library, #function, __builtin_return_address(0)))

#endif
