# SPDX-License-Identifier: GPL-2.0
# The tests. tests/run builds and runs them; these are the pieces.

# Each tests/unit/NAME_test.c is a cmocka program.
unit-tests := $(patsubst tests/unit/%.c,$(BUILD)/unit/%,$(wildcard tests/unit/*_test.c))

$(BUILD)/unit/%: tests/unit/%.c $(USER_BUILD)/cqscope.a $(wildcard tests/unit/*.h)
	@mkdir -p $(@D)
	$(CC) $(USER_FLAGS) $(CFLAGS) $(LDFLAGS) $(filter-out %.h,$^) $(USER_LIBS) -lcmocka -o $@

.PHONY: unit-tests user-flags
unit-tests: $(unit-tests)

user-flags: $(user-generated)
	@echo $(USER_FLAGS)

demo:
	@tests/demo/run

check:
	@tests/run

lint:
	@tests/lint

format:
	git ls-files '*.[ch]' ':!tests/inputs' | xargs clang-format -i

include $(wildcard tests/*/build.mk)
