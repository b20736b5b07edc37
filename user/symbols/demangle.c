// SPDX-License-Identifier: GPL-2.0
#define HAVE_DECL_BASENAME 1
#include <libiberty/demangle.h>

#include "symbols/demangle.h"

char *cqs_demangle(const char *name)
{
	return name ? cplus_demangle(name, DMGL_AUTO | DMGL_ANSI) : NULL;
}
