# SPDX-License-Identifier: GPL-2.0
.PHONY: soak
soak:
	@tests/soak/run $(SEED)
