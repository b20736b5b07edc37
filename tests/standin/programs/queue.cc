// SPDX-License-Identifier: GPL-2.0
// A post from C++, below a destructor that runs while an exception unwinds the stack.
#include <cstdio>
#include <stdexcept>

extern "C" int play(char **args);

namespace storage
{
template <typename Item> struct Queue {
	__attribute__((noinline)) ~Queue()
	{
		char name[] = "sends";
		char *args[] = { name, nullptr };

		std::printf("%d\n", play(args));
	}
};
}

int main()
{
	try {
		storage::Queue<int> queue;

		throw std::runtime_error("caught");
	} catch (const std::exception &error) {
		std::puts(error.what());
	}
}
