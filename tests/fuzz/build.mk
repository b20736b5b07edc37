# SPDX-License-Identifier: GPL-2.0
# Each tests/fuzz/NAME_fuzz.c is a libFuzzer harness for the module's parsers, or the command's.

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

$(filter-out %/segment_fuzz,$(fuzzers)): $(BUILD)/fuzz/%: $(BUILD)/fuzz/tests/fuzz/%.o $(fuzz-shared)
	clang $(FUZZ_FLAGS) $^ -o $@

$(BUILD)/fuzz/header_fuzz: $(patsubst %.c,$(BUILD)/fuzz/%.o,kmod/lib/histogram.c \
	$(addprefix kmod/record/,commands.c unanswered.c) $(wildcard kmod/record/protocol/*.c))

# An empty list is NULL + 0, which clang counts as an overflow.
SEGMENT_FUZZ_FLAGS := -O1 -g -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize=pointer-overflow \
	-fno-sanitize-recover=all
# Only what reads a segment is instrumented. All that follows also reads captures, and has its own tests.
segment-fuzzed := $(addprefix $(BUILD)/fuzz-user/,segment.o kernel/attributes.o \
	$(patsubst user/%.c,%.o,$(wildcard user/process/*.c user/live/*.c)))

$(BUILD)/fuzz/segment_fuzz: tests/fuzz/segment_fuzz.c $(USER_BUILD)/cqscope.a
	+$(MAKE) USER_BUILD=$(BUILD)/fuzz-user CC=clang $(segment-fuzzed) \
		CFLAGS='$(SEGMENT_FUZZ_FLAGS)'
	clang $(USER_FLAGS) $(FUZZ_FLAGS) $< $(segment-fuzzed) $(USER_BUILD)/cqscope.a $(USER_LIBS) \
		-Wl,--wrap=pread -o $@

.PHONY: fuzzers fuzz
fuzzers: $(fuzzers)

fuzz:
	@tests/fuzz/run $(FUZZ_SECONDS)
