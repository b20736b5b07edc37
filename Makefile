# SPDX-License-Identifier: GPL-2.0
#
#   make [KDIR=headers] [BUILD=dir]   the module and the command
#   make install, make uninstall      with PREFIX and DESTDIR
#   make deb                          the packages cqscope and cqscope-dkms
#   make demo                         see it work, in a guest
#   make check                        linters and tests, in guests
#   make check-all                    also other kernels, arm64, clang and the packages
#   make bench                        costs, in guest instructions

KDIR ?= /lib/modules/$(shell uname -r)/build
RELEASE := $(shell sed -n 's/.*UTS_RELEASE "\(.*\)"/\1/p' '$(KDIR)/include/generated/utsrelease.h' 2>/dev/null)
BUILD ?= build/$(or $(RELEASE),$(shell uname -r))

ifneq ($(words $(BUILD)),1)
$(error make cannot build in '$(BUILD)': give a BUILD that has no space)
endif

ifneq ($(CROSS_COMPILE),)
CC = $(CROSS_COMPILE)gcc
AR = $(CROSS_COMPILE)ar
endif

.DELETE_ON_ERROR:
.PHONY: all module command headers clean demo check check-all bench lint format
all: module command

include user/build.mk
include tests/build.mk

headers:
	@test -n '$(RELEASE)' || { \
		echo "no kernel headers in $(KDIR)"; \
		echo "  install them (apt-get install linux-headers-$$(uname -r)), or give KDIR=DIR;"; \
		echo "  or try it in a guest, which needs neither: make demo"; exit 1; } >&2
	@for path in "$(abspath $(BUILD))" "$(KDIR)"; do case $$path in *[[:space:]:]*) \
		echo "Kbuild cannot work in '$$path', which has a space or a colon"; \
		echo "  give a BUILD and a KDIR that have none, such as BUILD=/var/tmp/cqscope"; exit 1;; \
	esac; done >&2

# $(call kbuild,FOLDER,KBUILD FILE): Kbuild writes beside its sources, so it gets a tree of links.
define kbuild
	@mkdir -p $(BUILD)/$(1)
	@find $(BUILD)/$(1) -xtype l -delete
	@cp -rsf $(foreach folder,kmod $(filter-out ./,$(dir $(2))),"$(CURDIR)/$(folder)") $(BUILD)/$(1)
	@ln -sf "$(CURDIR)/$(2)" $(BUILD)/$(1)/Kbuild
	+$(MAKE) -C $(KDIR) M=$(abspath $(BUILD)/$(1)) modules
	@find $(BUILD)/$(1) -name '*.ko' -exec install -Cm 644 -t $(BUILD) {} +
endef

module: headers
	$(call kbuild,module,Kbuild)

check-all:
	@tests/matrix

clean:
	rm -rf build
