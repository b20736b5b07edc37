/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CQS_DEMANGLE_H
#define CQS_DEMANGLE_H

/* "rdma::Queue<int>::post", without parameters; to be freed. NULL if @name is not mangled. */
char *cqs_demangle(const char *name);

#endif
