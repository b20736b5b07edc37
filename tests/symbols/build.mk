# SPDX-License-Identifier: GPL-2.0
$(BUILD)/time-naming: tests/bench/symbols/time_naming.c $(USER_BUILD)/cqscope.a
	$(CC) $(USER_FLAGS) $(CFLAGS) $(LDFLAGS) $^ $(USER_LIBS) -o $@
