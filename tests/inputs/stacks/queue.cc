// SPDX-License-Identifier: GPL-2.0
#include "harness.h"

namespace rdma
{
template <typename T> struct Queue {
	__attribute__((always_inline)) unsigned int ring(T tag)
	{
		return called(post(tag));
	}

	__attribute__((noinline)) unsigned int send(T tag)
	{
		return called(ring(tag));
	}
};
}

namespace
{
__attribute__((noinline)) unsigned int flush(int tag)
{
	return called(rdma::Queue<int>().send(tag));
}
}

int main(int argc, char **)
{
	return !called(flush(argc));
}
