# SPDX-License-Identifier: GPL-2.0
# Each C file here is a module that the guest tests load.

.PHONY: test-modules
test-modules: headers
	$(call kbuild,test-modules,tests/modules/Kbuild)
