# SPDX-License-Identifier: GPL-2.0
# Each tests/record/NAME_test.c is a cmocka program for the module's portable code. One that
# races threads is built twice, since the sanitizers of addresses and of threads do not go together.

RECORD_FLAGS := -std=gnu11 -D_GNU_SOURCE -O1 -g -pthread -Wall -Wextra -Wshadow -Werror \
	-Wno-unused-parameter -Wno-missing-field-initializers -Itests/record -Iuser/preload -Ikmod
record-flags-address := -fsanitize=address,undefined -fno-sanitize-recover=all
# TSan would not see a memcpy() that the compiler has inlined.
record-flags-thread := -fsanitize=thread -fno-builtin

record-address := $(notdir $(basename $(wildcard tests/record/*_test.c)))
record-thread := $(notdir $(basename $(shell grep -l '\<race.[a-z]' tests/record/*_test.c)))
record-shared := $(filter-out %_test.c,$(wildcard tests/record/*.c kmod/record/*.c kmod/record/*/*.c)) \
	kmod/callchain/store.c kmod/lib/histogram.c

define record-rules
$(BUILD)/record/$(1)/%.o: %.c
	@mkdir -p $$(@D)
	$(CC) $(RECORD_FLAGS) $(record-flags-$(1)) -MMD -MP -c $$< -o $$@

$(record-$(1):%=$(BUILD)/record/$(1)/%): $(BUILD)/record/$(1)/%: \
		$(BUILD)/record/$(1)/tests/record/%.o $(record-shared:%.c=$(BUILD)/record/$(1)/%.o)
	$(CC) $(RECORD_FLAGS) $(record-flags-$(1)) $$^ -lcmocka -o $$@

record-tests: $(record-$(1):%=$(BUILD)/record/$(1)/%)
endef

.PHONY: record-tests
record-tests:
	@echo $^

$(foreach sanitizer,address thread,$(eval $(call record-rules,$(sanitizer))))

-include $(wildcard $(BUILD)/record/*/*/*/*.d $(BUILD)/record/*/*/*/*/*.d)
