# SPDX-License-Identifier: GPL-2.0
# cqscope_test.ko: the module's parts with their KUnit suites, for a KDIR with CONFIG_KUNIT.

.PHONY: kunit
kunit: headers
	$(call kbuild,kunit,tests/kunit/Kbuild)
