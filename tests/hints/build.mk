# SPDX-License-Identifier: GPL-2.0
# Stock ib_isert and nvme-rdma, from the source of the stock 6.12, built to count their hints.

.PHONY: counting-drivers
counting-drivers: headers
	@mkdir -p $(BUILD)/counting
	@cp -u "$$(tests/vm/kernel source)"/drivers/{infiniband/ulp/isert/*.[ch],nvme/host/{rdma.c,*.h}} \
		tests/hints/Kbuild $(BUILD)/counting
	+$(MAKE) -C $(KDIR) M=$(abspath $(BUILD)/counting) modules \
		KCFLAGS='-include $(CURDIR)/kmod/uapi/count_hints.h -Werror'
counting-drivers: SHELL := bash
