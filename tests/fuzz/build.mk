# SPDX-License-Identifier: GPL-2.0
# Each tests/fuzz/NAME_fuzz.c is a libFuzzer harness for the module's parsers.

FUZZ_SECONDS ?= 1800
FUZZ_FLAGS := -std=gnu11 -D_GNU_SOURCE -O1 -g -Wall -Werror -fsanitize=fuzzer,address,undefined \
	-fno-sanitize-recover=all -Itests/fuzz -Itests/record -Iuser/preload -Ikmod

fuzzers := $(patsubst tests/%.c,$(BUILD)/%,$(wildcard tests/fuzz/*_fuzz.c))
fuzz-shared := $(patsubst %,$(BUILD)/fuzz/%.o,tests/fuzz/fuzz \
	$(addprefix kmod/iser/,keys login scsi_initiator scsi_target))

$(BUILD)/fuzz/%.o: %.c $(wildcard tests/fuzz/*.h tests/fuzz/*/*.h kmod/iser/*.h kmod/uapi/*.h \
		kmod/record/*.h kmod/record/*/*.h)
	@mkdir -p $(@D)
	clang $(FUZZ_FLAGS) -idirafter "$$(tests/vm/kernel source)/include" -c $< -o $@

$(fuzzers): $(BUILD)/fuzz/%: $(BUILD)/fuzz/tests/fuzz/%.o $(fuzz-shared)
	clang $(FUZZ_FLAGS) $^ -o $@

$(BUILD)/fuzz/header_fuzz: $(patsubst %.c,$(BUILD)/fuzz/%.o,kmod/lib/histogram.c \
	$(addprefix kmod/record/,commands.c unanswered.c) $(wildcard kmod/record/protocol/*.c))

.PHONY: fuzzers fuzz
fuzzers: $(fuzzers)

fuzz:
	@tests/fuzz/run $(FUZZ_SECONDS)
