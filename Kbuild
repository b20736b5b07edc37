# SPDX-License-Identifier: GPL-2.0
include $(src)/kmod/parts.mk

obj-m := cqscope.o
cqscope-y := $(cqs-lib) $(cqs-callchain) $(cqs-watch) $(cqs-iser) $(cqs-profile) $(cqs-control) \
	kmod/main.o $(cqs-last)
