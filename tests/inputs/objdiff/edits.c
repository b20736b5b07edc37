// SPDX-License-Identifier: GPL-2.0
/* For codediff, on any machine. Each -DEDIT_function changes that function, but not its size. */
#define PASTE(a, b) a##b
#define NUMBERED(name, number) PASTE(name, number)
#define noinline __attribute__((noinline))

long near(long n);
long far(long n);
long say(const char *text);

#ifdef NOISE
/* Moves all the code and data that follow, and renumbers their symbols. */
long noise(long n)
{
	static const long NUMBERED(__UNIQUE_ID_noise, __COUNTER__)[] = { 9, 8, 7, 6 };
	static long calls;

	return say("noise") + __UNIQUE_ID_noise0[n & 3] + calls++;
}
#endif

static noinline long twice(long n)
{
	return near(n) * 2;
}

static noinline long thrice(long n)
{
	return near(n) * 3;
}

#ifdef NOISE
long reordered(long n)
{
	return twice(n) + thrice(n + 1);
}
#endif

long callee(long n)
{
#ifdef EDIT_callee
	return far(n) + 1;
#else
	return near(n) + 1;
#endif
}

/* The assembler fills in this call, so no relocation names it. */
long local_callee(long n)
{
#ifdef EDIT_local_callee
	return thrice(n) + 1;
#else
	return twice(n) + 1;
#endif
}

long string(long n)
{
#ifdef EDIT_string
	return say("pear") + n;
#else
	return say("plum") + n;
#endif
}

long table(long n)
{
#ifdef EDIT_table
	static const long squares[] = { 1, 4, 9, 17 };
#else
	static const long squares[] = { 1, 4, 9, 16 };
#endif

	return squares[n & 3];
}

long immediate(long n)
{
#ifdef EDIT_immediate
	return n + 6;
#else
	return n + 5;
#endif
}

#define COUNT_IN(name) ({ static long name; ++name; })

long numbered(void)
{
	return COUNT_IN(NUMBERED(__UNIQUE_ID_calls, __COUNTER__));
}

#ifndef NOISE
long reordered(long n)
{
	return twice(n) + thrice(n + 1);
}
#endif
