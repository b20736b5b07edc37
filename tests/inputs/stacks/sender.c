// SPDX-License-Identifier: GPL-2.0
#include "harness.h"

static inline __attribute__((always_inline)) unsigned int post_one(void)
{
	return called(post(1));
}

static __attribute__((noinline)) unsigned int SEND(void)
{
	return called(post_one());
}

int main(void)
{
	return !called(SEND());
}
