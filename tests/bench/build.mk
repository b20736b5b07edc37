# SPDX-License-Identifier: GPL-2.0
.PHONY: meter
meter: headers
	$(call kbuild,meter,tests/bench/cost/Kbuild)

bench:
	@tests/bench/run
