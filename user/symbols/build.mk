# SPDX-License-Identifier: GPL-2.0
# Debian 12's libdw unpacks xz and gzip, but not zstd.
PACKAGES += libzstd
# It demangles C++ and Rust.
USER_LIBS += -liberty

# A program's chains are read with the store's own code.
$(USER_BUILD)/process/chains_copy.o: USER_FLAGS += -Iuser/preload -Ikmod
user-objects += $(USER_BUILD)/process/chains_store.o

$(USER_BUILD)/process/chains_store.o: kmod/callchain/store.c
	@mkdir -p $(@D)
	$(CC) $(USER_FLAGS) -Iuser/preload -Ikmod $(CPPFLAGS) $(CFLAGS) -MMD -MP -c $< -o $@
