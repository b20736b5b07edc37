# SPDX-License-Identifier: GPL-2.0
# The modules that tests/bench/hints measures with.

.PHONY: hint-meters
hint-meters: headers
	$(call kbuild,hint-meters,tests/bench/hints/Kbuild)
