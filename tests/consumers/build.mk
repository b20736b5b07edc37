# SPDX-License-Identifier: GPL-2.0
# rtrs and rnbd, which Debian does not configure, from the source of the stock 6.12.

.PHONY: rtrs
rtrs: headers
	@mkdir -p $(BUILD)/rtrs
	@cp -u "$$(tests/vm/kernel source)"/drivers/{infiniband/ulp/rtrs,block/rnbd}/*.[ch] $(BUILD)/rtrs
	@cp -u tests/consumers/Kbuild $(BUILD)/rtrs
	+$(MAKE) -C $(KDIR) M=$(abspath $(BUILD)/rtrs) modules
rtrs: SHELL := bash
