// SPDX-License-Identifier: GPL-2.0
#include <linux/module.h>
void note(int v);
int from_a(void);
int noted; noinline void note(int v) { WRITE_ONCE(noted, v); }
static noinline int same_size(void) { note(1); return READ_ONCE(noted); }
static noinline int other_size(void) { note(9); return READ_ONCE(noted); }
int from_a(void) { return same_size() + other_size(); }
MODULE_LICENSE("GPL");
