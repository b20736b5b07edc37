# SPDX-License-Identifier: GPL-2.0
# KUnit's fake device, for a stock kernel: the debug kernel has no IOMMU.

.PHONY: dma-module
dma-module: headers
	@mkdir -p $(BUILD)/dma && cp -rsf "$(CURDIR)/tests/kunit" $(BUILD)/dma
	$(call kbuild,dma,tests/dma/Kbuild)
