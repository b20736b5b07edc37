// SPDX-License-Identifier: GPL-2.0
#include <linux/module.h>
void note(int v);
int from_b(void);
extern int noted;
static noinline int same_size(void) { note(2); return READ_ONCE(noted); }
static noinline int other_size(void) { note(2); note(3); note(4); note(5); note(6); note(7); note(8); return READ_ONCE(noted); }
int from_b(void) { return same_size() + other_size(); }
