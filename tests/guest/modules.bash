# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash

MODULES=/lib/modules/$(uname -r)

# writable_modules MODULE...: replaces the guest's modules by a copy of only these, those of
# rxe_up and what they need. Over all of them depmod would take minutes.
writable_modules() {
	local needed

	mapfile -t needed < <(modprobe --show-depends -qa rdma_{cm,ucm,rxe} dummy crypto-crc32{,c} "$@" |
		awk '$1 == "insmod" && !seen[$2]++ { print $2 }')
	mkdir /run/modules
	cp --parents "${needed[@]}" "$MODULES"/modules.{order,builtin,builtin.modinfo} /run/modules
	mount --bind "/run/modules$MODULES" "$MODULES"
	depmod
}
