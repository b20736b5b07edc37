# SPDX-License-Identifier: GPL-2.0
#
#   make [KDIR=headers] [BUILD=dir]   the module and the command
#   make demo                         see it work, in a guest
#   make check                        linters and tests, in guests
#   make bench                        costs, in guest instructions

KDIR ?= /lib/modules/$(shell uname -r)/build
RELEASE := $(shell sed -n 's/.*UTS_RELEASE "\(.*\)"/\1/p' '$(KDIR)/include/generated/utsrelease.h' 2>/dev/null)
BUILD ?= build/$(or $(RELEASE),$(shell uname -r))

ifneq ($(words $(CURDIR) $(BUILD) $(KDIR)),3)
$(error Kbuild cannot work in a path with a space: move the source, or give another BUILD or KDIR)
endif

.PHONY: all module command headers clean demo check bench lint format
all: module command

include user/build.mk
include tests/build.mk

headers:
	@test -n '$(RELEASE)' || { \
		echo "no kernel headers in $(KDIR)"; \
		echo "  install them (apt-get install linux-headers-$$(uname -r)), or give KDIR=DIR;"; \
		echo "  or try it in a guest, which needs neither: make demo"; exit 1; } >&2

# $(call kbuild,FOLDER,KBUILD FILE): Kbuild writes beside its sources, so it gets a tree of links.
define kbuild
	@mkdir -p $(BUILD)/$(1)
	@find $(BUILD)/$(1) -xtype l -delete
	@cp -rsf $(CURDIR)/kmod $(addprefix $(CURDIR)/,$(filter-out ./,$(dir $(2)))) $(BUILD)/$(1)
	@ln -sf $(CURDIR)/$(2) $(BUILD)/$(1)/Kbuild
	+$(MAKE) -C $(KDIR) M=$(abspath $(BUILD)/$(1)) modules
	@find $(BUILD)/$(1) -name '*.ko' -exec cp -u -t $(BUILD) {} +
endef

module: headers
	$(call kbuild,module,Kbuild)

clean:
	rm -rf build
