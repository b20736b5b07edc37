# SPDX-License-Identifier: GPL-2.0
# The reader shares its code with the module, some of whose names the command's model has too. So it
# is linked by itself, and only its own interface stays visible.

OBJCOPY ?= $(CROSS_COMPILE)objcopy

segment-sources := $(wildcard user/segment/*.c kmod/encode/*.c kmod/record/*.c \
	kmod/record/protocol/*.c) kmod/lib/histogram.c kmod/lib/status.c
segment-objects := $(segment-sources:%.c=$(USER_BUILD)/reader/%.o)
user-objects := $(filter-out $(USER_BUILD)/segment/%,$(user-objects)) $(USER_BUILD)/segment.o

$(USER_BUILD)/reader/%.o: %.c | libraries
	@mkdir -p $(@D)
	$(CC) $(USER_FLAGS) -Iuser/preload -Ikmod $(CPPFLAGS) $(CFLAGS) -fno-lto -MMD -MP -c $< -o $@

$(USER_BUILD)/segment.o: $(segment-objects)
	$(CC) -r -nostdlib $^ -o $@
	$(OBJCOPY) --wildcard --keep-global-symbol='cqs_segment_*' $@

-include $(wildcard $(segment-objects:.o=.d))
