// SPDX-License-Identifier: GPL-2.0
/* For audit, as a module. Only the hint in against_the_guess() changes any code. */
#include <linux/jump_label.h>
#include <linux/module.h>

int first(int n);
int second(int n);

int calls_cold(int n)
{
	int err = first(n);

	if (unlikely(err))
		pr_err("error %d\n", err);
	return err;
}

int with_the_guess(int n)
{
	if (unlikely(n > 5))
		return first(n) + 1;
	return second(n) * 3;
}

int constant(int n)
{
	return unlikely(sizeof(n) == 1) ? first(n) : n;
}

#ifdef CONFIG_NO_SUCH_OPTION
int configured_out(int n)
{
	return unlikely(n) ? first(n) : 0;
}
#endif

int only_mentions(int n)
{
	/* unlikely(n) */
	pr_info("unlikely(n)\n");
	return n;
}

/* Each of these holds something that a careless edit of the file would move. */
DEFINE_STATIC_KEY_FALSE(switch_key);

int knows_its_place(int n)
{
	static const int primes[] = { 2, 3, 5, 7 };

	WARN_ON(n < 0);
	pr_debug("%s: %d\n", __FILE__, n);
	if (static_branch_unlikely(&switch_key))
		return first(__LINE__);
	return primes[n & 3];
}

/* gcc cuts this one in two. */
static int split(int n)
{
	if (likely(n < 100))
		return 0;
	first(n), second(n), first(n + 1), second(n + 2);
	first(n + 3), second(n + 4), first(n + 5), second(n + 6);
	return 1;
}

int one_caller(int n)
{
	return split(n) + 1;
}

int another_caller(int n)
{
	return split(n * 3) + 2;
}

int against_the_guess(int n)
{
	if (likely(n > 6))
		return first(n) + 1;
	return second(n) * 3;
}

MODULE_LICENSE("GPL");
