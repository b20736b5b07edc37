# SPDX-License-Identifier: GPL-2.0
# What tests/host/program_chains.bats runs. shapes.c is built with and without frame pointers.

STACKS_FLAGS := -std=gnu11 -D_GNU_SOURCE -O2 -g -pthread -Wall -Wextra -Wshadow -Werror \
	-Wno-unused-parameter -Wno-missing-field-initializers -Iuser/preload -Iuser -Ikmod
stacks-objects := $(patsubst %.c,$(BUILD)/stacks/%.o,$(wildcard user/preload/stacks/*.c) \
	kmod/callchain/store.c kmod/callchain/stack_tree.c user/process/chains_copy.c tests/stacks/harness.c)
stacks-flags-plain := -fomit-frame-pointer
stacks-flags-framed := -O0 -fno-omit-frame-pointer -no-pie

$(BUILD)/stacks/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(STACKS_FLAGS) $(CPPFLAGS) -fPIC -fvisibility=hidden -MMD -MP -c $< -o $@

$(BUILD)/stacks/harness.o: $(stacks-objects)
	$(CC) -r $^ -o $@

$(BUILD)/stacks/shapes-%: tests/stacks/shapes.c $(BUILD)/stacks/harness.o
	$(CC) $(STACKS_FLAGS) $(stacks-flags-$*) $(LDFLAGS) $^ -lunwind -o $@

$(BUILD)/stacks/read: tests/stacks/read.c $(USER_BUILD)/cqscope.a
	@mkdir -p $(@D)
	$(CC) $(USER_FLAGS) $(CFLAGS) $(LDFLAGS) $^ $(USER_LIBS) -o $@

.PHONY: stacks-tests
stacks-tests: $(addprefix $(BUILD)/stacks/,shapes-plain shapes-framed read)

-include $(wildcard $(stacks-objects:.o=.d))
