# SPDX-License-Identifier: GPL-2.0
.PHONY: meter
meter: headers
	$(call kbuild,meter,tests/bench/cost/Kbuild)

bench:
	@tests/bench/run

$(BUILD)/standin/measure $(BUILD)/standin/measure-framed: tests/bench/programs/measure.c $(BUILD)/standin/programs/rig.o | standin
	$(CC) $(STANDIN_FLAGS) $(if $(findstring framed,$(@F)),-fno-omit-frame-pointer) $^ -libverbs -lunwind -o $@
