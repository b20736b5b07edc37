# SPDX-License-Identifier: GPL-2.0
# Each way to install, from a fresh clone to a load and a watch in a guest. In order.

setup_file() {
	export WORK=$BATS_FILE_TMPDIR CLONE=$BATS_FILE_TMPDIR/clone
	git clone -q "file://$PWD" "$CLONE"
}

# in_guest KERNEL SCENARIO FOLDER
in_guest() {
	tests/vm/boot -t 1200 -o "build/install/$2" "$1" tests/install/guest "${@:2}"
}

@test "a clone builds without writing outside build/, installs, works and uninstalls" {
	make -sC "$CLONE" -j"$(nproc)" KDIR="$(tests/vm/kernel 6.1)/build" all man
	[[ $(git -C "$CLONE" status --porcelain --ignored) == '!! build/' ]]
	in_guest 6.1 clone "$CLONE"
}

# The running stack plays the vendor's, and the headers are given other symbol versions.
@test "a vendor's RDMA stack refuses the plain build, and takes the one with RDMA_DIR" {
	local kernel built stack=$WORK/stack headers=$WORK/headers

	kernel=$(tests/vm/kernel 6.1)
	built=$CLONE/build/$(<"$kernel/release")
	mkdir -p "$stack/include" "$WORK/builds/plain"
	cp -r "$kernel"/usr/src/*-common/include/rdma "$stack/include"
	grep drivers/infiniband/ "$kernel/build/Module.symvers" >"$stack/Module.symvers"
	cp -rs "$kernel/build/" "$headers"
	sed -i '/drivers\/infiniband\//s/^0x..../0x1234/' "$headers/Module.symvers"
	make -sC "$CLONE" -j"$(nproc)" KDIR="$headers"
	cp "$built"/cqscope{,.ko} "$WORK/builds/plain"

	git clone -q "$CLONE" "$WORK/a space"
	LANG=C make -sC "$WORK/a space" -j"$(nproc)" module KDIR="$headers" RDMA_DIR="$stack" \
		BUILD="$WORK/builds/vendor"
	grep -q "$stack/include/rdma/ib_verbs.h" "$WORK/builds/vendor/module/kmod/watch/.hooks.o.cmd"
	[[ $(modinfo -F rdma_dir "$WORK/builds/vendor/cqscope.ko") == "$stack" ]]
	in_guest 6.1 vendor "$WORK/builds"
}

@test "make deb builds two packages, of which lintian has nothing to say" {
	DEB_BUILD_OPTIONS=terse make -sC "$CLONE" deb
	ls "$CLONE"/build/deb/cqscope{,-dkms}_*.deb
	dpkg-deb -f "$CLONE"/build/deb/cqscope_*.deb Depends | grep -w libunwind8
	lintian --allow-root --display-info --fail-on error,warning,info "$CLONE"/build/deb/*.changes
}

@test "dkms builds the packaged source, and the packages work in a guest, the command's also alone" {
	local kernel name dkms

	kernel=$(tests/vm/kernel 6.12)
	dpkg-deb -x "$CLONE"/build/deb/cqscope-dkms_*.deb "$WORK/unpacked"
	name=cqscope/$(dpkg-deb -f "$CLONE"/build/deb/cqscope-dkms_*.deb Version)
	mkdir "$WORK/dkms"
	dkms=(--dkmstree "$WORK/dkms" --sourcetree "$WORK/unpacked/usr/src" -k "$(<"$kernel/release")")
	dkms build "$name" "${dkms[@]}" --kernelsourcedir "$kernel/build"
	dkms mktarball "$name" "${dkms[@]}" --binaries-only --archive "$CLONE/build/deb/built.tar.gz"
	in_guest 6.12 packages "$CLONE/build/deb"
}
