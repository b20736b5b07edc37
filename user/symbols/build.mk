# SPDX-License-Identifier: GPL-2.0
# Debian 12's libdw unpacks xz and gzip, but not zstd.
PACKAGES += libzstd
