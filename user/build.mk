# SPDX-License-Identifier: GPL-2.0
# The command. All but main.c goes into an archive, which the unit tests link too.

PACKAGES := libnl-genl-3.0 libkmod jansson smartcols ncursesw libdw libelf libprotobuf-c zlib
CFLAGS ?= -O2 -g
USER_BUILD ?= $(BUILD)/user
USER_FLAGS = -std=gnu11 -D_GNU_SOURCE -Wall -Wextra -Wshadow -Wmissing-prototypes -Wformat=2 \
	-Wno-unused-parameter -Wno-missing-field-initializers -Wno-format-nonliteral \
	-Iuser -Ikmod/uapi -I$(USER_BUILD) \
	$(patsubst -I%,-isystem %,$(shell pkg-config --silence-errors --cflags $(PACKAGES)))
USER_LIBS = $(shell pkg-config --libs $(PACKAGES)) -lm

user-sources := $(filter-out user/preload/%,$(wildcard user/*/*.c))
user-objects := $(user-sources:user/%.c=$(USER_BUILD)/%.o)
# What a folder generates, it adds to user-objects, or to user-generated if others include it.
user-generated :=
include $(wildcard user/*/build.mk)

.PHONY: libraries
libraries:
	@pkg-config --print-errors --exists $(PACKAGES) || { \
		echo "the command's libraries are missing; on Debian: tests/vm/packages build"; exit 1; } >&2

$(USER_BUILD)/%.o: user/%.c | libraries $(user-generated)
	@mkdir -p $(@D)
	$(CC) $(USER_FLAGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c $< -o $@

$(USER_BUILD)/cqscope.a: $(user-objects)
	@rm -f $@
	$(AR) rcsP --thin $@ $^

$(BUILD)/cqscope: $(USER_BUILD)/main.o $(user-objects)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) $^ $(USER_LIBS) -o $@

command: $(BUILD)/cqscope

-include $(wildcard $(USER_BUILD)/*.d $(USER_BUILD)/*/*.d)
