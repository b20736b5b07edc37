# SPDX-License-Identifier: GPL-2.0
# The library that 'run' preloads. It links only libc: all else could change the program.

preload-sources := $(wildcard user/preload/*.c user/preload/stacks/*.c kmod/record/*.c \
	kmod/record/protocol/*.c) user/segment/queue.c kmod/lib/histogram.c kmod/lib/status.c \
	kmod/callchain/store.c kmod/callchain/stack_tree.c
preload-objects := $(preload-sources:%.c=$(USER_BUILD)/library/%.o)

# A sanitizer's runtime cannot be preloaded, and must not see the stack that the hooks read.
PRELOAD_CFLAGS = $(filter-out -fsanitize% -fno-sanitize%,$(CFLAGS)) -pthread -fPIC -fno-lto \
	-fvisibility=hidden -ftls-model=initial-exec -fno-strict-aliasing -fno-tree-vectorize

$(USER_BUILD)/library/%.o: %.c | libraries
	@mkdir -p $(@D)
	$(CC) $(USER_FLAGS) -Iuser/preload -Ikmod -DNDEBUG $(CPPFLAGS) $(PRELOAD_CFLAGS) -MMD -MP -c $< -o $@

$(BUILD)/libcqscope-preload.so: $(preload-objects)
	@mkdir -p $(@D)
	$(CC) $(PRELOAD_CFLAGS) $(filter-out -fsanitize%,$(LDFLAGS)) -shared \
		-Wl,-z,defs,-z,nodelete,-z,now,-z,initfirst $^ -ldl -o $@

command: $(BUILD)/libcqscope-preload.so

-include $(wildcard $(preload-objects:.o=.d))
