// SPDX-License-Identifier: GPL-2.0
/* gcc -O2 makes whole.cold, halved.part.0 and pruned.isra.0 of these. */
struct pair {
	int left, right;
};

int work(int n);
__attribute__((cold)) void complain(int n);

int whole(int n)
{
	if (work(n))
		complain(COLD);
	return work(n + 1) + 1;
}

int halved(int n)
{
	if (__builtin_expect(n < 100, 1))
		return 0;
	work(n), work(n + 1), work(n + 2), work(n + 3), work(n + 4);
	work(n + 5), work(n + 6), work(n + 7), work(n + 8), work(PART);
	return 1;
}

static __attribute__((noinline)) int pruned(const struct pair *pair)
{
	return work(pair->right + ISRA) + 1;
}

int caller(const struct pair *pair, int n)
{
	return halved(n) + halved(n * 3) + pruned(pair);
}
