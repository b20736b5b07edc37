# SPDX-License-Identifier: GPL-2.0
# Each C file here is a program that the guest tests run.

test-tools := $(patsubst tests/tools/%.c,$(BUILD)/%,$(wildcard tests/tools/*.c))

$(test-tools): $(BUILD)/%: tests/tools/%.c kmod/uapi/cqscope.h
	@mkdir -p $(@D)
	$(CC) $(USER_FLAGS) $(CFLAGS) $(LDFLAGS) $< -Wl,--as-needed $(USER_LIBS) -lrdmacm -libverbs -o $@

.PHONY: test-tools
test-tools: $(test-tools)

$(BUILD)/mpi_ring: tests/inputs/mpi/ring.c
	@mkdir -p $(@D)
	mpicc $(CFLAGS) $< -o $@

.PHONY: mpi-ring
mpi-ring: $(BUILD)/mpi_ring
