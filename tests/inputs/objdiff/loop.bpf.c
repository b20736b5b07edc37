// SPDX-License-Identifier: GPL-2.0
/* clang unrolls the short loop of its own accord, and not the long one (-DLONG). */
#ifdef LONG
#define COUNT 200
#define MIX(value, sum) ((value) ^ (sum) >> 3)
#else
#define COUNT 4
#define MIX(value, sum) (value)
#endif

long add_up(volatile long *values)
{
	long sum = 0;

#ifdef UNROLL
#pragma unroll
#endif
#ifdef NO_UNROLL
#pragma clang loop unroll(disable)
#endif
	for (long at = 0; at < COUNT; at++)
		sum += MIX(values[at], sum);
	return sum;
}
