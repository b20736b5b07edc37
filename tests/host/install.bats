# SPDX-License-Identifier: GPL-2.0
# make install, the man page and completion. tests/install has the slow tests of installing.
# shellcheck disable=SC2030,SC2031,SC2153 # some tests have a ROOT of their own; BUILD is given

bats_require_minimum_version 1.5.0

setup_file() {
	export ROOT="$BATS_FILE_TMPDIR/a root" PAGE=$BATS_FILE_TMPDIR/page COMMANDS
	unset MAKEFLAGS MFLAGS MAKELEVEL
	COMMANDS=$(cqscope --help | awk '/^  [a-z]/ { print $1 }' | grep .)
	staged install
	MANWIDTH=4000 LC_ALL=C man -l "$ROOT/opt/my tools/share/man/man8/cqscope.8" | tr -s ' ' >"$PAGE"
}

# staged ARGUMENT...: make, into ROOT, with the command as it is built and a stand-in for the module.
staged() {
	local build=$BATS_FILE_TMPDIR/build

	mkdir -p "$build"
	cp -u "$BUILD"/{cqscope,libcqscope-preload.so} "$build"
	echo module >"$build/cqscope.ko"
	make -s -o "$build/cqscope" -o command -o module BUILD="$build" RELEASE=6.1.0-9 DESTDIR="$ROOT" \
		PREFIX='/opt/my tools' "$@"
}

# offers LINE: what bash offers at the end of LINE.
offers() {
	bash -c '
		. /usr/share/bash-completion/bash_completion
		. user/dist/completion.bash
		compopt() { :; }
		COMP_LINE=$1 COMP_POINT=${#1}
		read -ra COMP_WORDS <<<"${1//=/ = }"
		[[ $1 != *" " ]] || COMP_WORDS+=("")
		COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
		_cqscope cqscope
		printf "%s\n" "${COMPREPLY[@]}" | LC_ALL=C sort -u | xargs' - "$1"
}

@test "make install puts each file in its place, under a DESTDIR and a PREFIX with spaces" {
	[[ -f $ROOT/lib/modules/6.1.0-9/updates/cqscope.ko ]]
	cd "$ROOT/opt/my tools"
	[[ $(bin/cqscope --version) == "$(cqscope --version)" ]]
	ls share/{bash-completion/completions/cqscope,cqscope/alerts.yml,doc/cqscope/Documentation/installing.md}
	ls include/cqscope/{count_hints,hint_site}.h lib/cqscope/libcqscope-preload.so
}

@test "the command and its library are built and installed without kernel headers" {
	run -0 make -n install-command KDIR=/nowhere BUILD="$BATS_TEST_TMPDIR/build"
	[[ $output == *"-o $BATS_TEST_TMPDIR/build/libcqscope-preload.so"* && $output != */nowhere* ]]
}

@test "make uninstall removes all that install put there, and nothing else" {
	ROOT=$BATS_TEST_TMPDIR
	staged install
	touch "$ROOT/opt/my tools/bin/other"
	staged uninstall
	[[ $(find "$ROOT" -type f) == "$ROOT/opt/my tools/bin/other" ]]
	staged uninstall
}

@test "a PREFIX that begins with a tilde is in the home folder" {
	ROOT=$BATS_TEST_TMPDIR
	# shellcheck disable=SC2088
	HOME=/home/me staged install-command 'PREFIX=~/.local'
	[[ -x $ROOT/home/me/.local/bin/cqscope ]]
}

@test "the man page holds every line of every command's --help, and groff has no complaint" {
	for command in $COMMANDS; do
		ARGP_HELP_FMT=rmargin=4000,no-dup-args-note cqscope "$command" --help
	done | grep -vE '^ +(-., )?--(json|help|usage) ' | sed -E 's/^(Usage:|  or: )//; s/^ +//; s/ +/ /g' \
		>"$BATS_TEST_TMPDIR/help"
	(($(wc -l <"$BATS_TEST_TMPDIR/help") > 100))
	while IFS= read -r line; do
		[[ ${page:=$(tr -s '\n ' ' ' <"$PAGE")} == *"$line"* ]] || { echo "missing: $line" && false; }
	done <"$BATS_TEST_TMPDIR/help"
	grep -q 'cqscope load' "$PAGE"
	[[ -z $(man --warnings -l "$ROOT/opt/my tools/share/man/man8/cqscope.8" 2>&1 >/dev/null) ]]
}

@test "completion offers every command, and every option of each" {
	[[ $(offers 'cqscope ') == "$(LC_ALL=C sort <<<"$COMMANDS" | xargs)" ]]
	for command in $COMMANDS; do
		options=$(cqscope "$command" --usage | grep -oP '\[\K--[a-z0-9-]+' | LC_ALL=C sort -u | xargs)
		[[ $options && $(offers "cqscope $command --") == "$options" ]]
	done
}

@test "completion offers choices, faults, files and the command to watch" {
	[[ $(offers 'cqscope load --rw ') == "mix read write" ]]
	[[ $(offers 'cqscope load --rw=m') == mix ]]
	[[ $(offers 'cqscope load --fault bad-r') == bad-rkey ]]
	[[ $(offers 'cqscope load --depth ') == "" ]]
	[[ $(offers 'cqscope hints o') == "off on" ]]
	[[ $(offers 'cqscope help doc') == doctor ]]
	[[ $(offers 'cqscope doctor Kbu') == Kbuild ]]
	[[ $(offers 'cqscope watch -- sha256s') == sha256sum ]]
	[[ $(offers 'cqscope run --strict -- sha256s') == sha256sum ]]
	[[ $(offers 'cqscope run --s') == "--save --strict" ]]
	[[ $(offers 'cqscope nonsense --') == "" ]]
}

@test "make names the cause: no headers, a space in a path, a wrong RDMA_DIR" {
	local kdir
	kdir=$(tests/vm/kernel 6.1)/build

	run -2 make -s module KDIR=/nowhere
	[[ $output == *"no kernel headers in /nowhere"*linux-headers-* ]]
	run -2 make -s BUILD="$BATS_TEST_TMPDIR/a b"
	[[ $output == *"give a BUILD that has no space"* ]]
	ln -s "$kdir" "$BATS_TEST_TMPDIR/my headers"
	run -2 make -s module KDIR="$BATS_TEST_TMPDIR/my headers"
	[[ $output == *"my headers', which has a space"* ]]
	mkdir "$BATS_TEST_TMPDIR/my source"
	cp -r Makefile Kbuild kmod user tests "$BATS_TEST_TMPDIR/my source"
	run -2 make -sC "$BATS_TEST_TMPDIR/my source" module KDIR="$kdir" BUILD=build
	[[ $output == *"which has a space"*"give a BUILD"* ]]
	run -2 make -s module KDIR="$kdir" BUILD="$BATS_TEST_TMPDIR/build" RDMA_DIR=/nowhere
	[[ $output == *"RDMA_DIR=/nowhere: give the absolute path"* ]]
}

@test "make fails if the man page does not fit on the disk" {
	local build=$BATS_TEST_TMPDIR

	cp "$BUILD/cqscope" "$build"
	ln -s /dev/full "$build/cqscope.8"
	run -2 make -s -o "$build/cqscope" BUILD="$build" man
	[[ $output == *"No space left on device"* ]]
}

@test "a kernel with a newer API backported builds, whatever its version" {
	local kernel common kdir=$BATS_TEST_TMPDIR/kernel

	kernel=$(tests/vm/kernel 6.1)
	common=$(echo "$kernel"/usr/src/*-common)
	cd "$BATS_TEST_TMPDIR"
	cp -rs "$kernel/build/" "$kdir"
	cp -rs "$common" common
	cp --remove-destination "$common/Makefile" common
	sed -i "s|$common|$PWD/common|" "$kdir/Makefile"
	sed -i '/^extern void hrtimer_init(/i void hrtimer_setup(struct hrtimer *, enum hrtimer_restart (*)(struct hrtimer *), clockid_t, enum hrtimer_mode);' \
		common/include/linux/hrtimer.h
	grep -q hrtimer_setup common/include/linux/hrtimer.h

	mkdir module
	cp -r "$OLDPWD"/{Kbuild,kmod} module
	make -sC "$kdir" M="$PWD/module" KCFLAGS=-Werror kmod/watch/lifecycle.o
	grep -q "$PWD/common/include/linux/hrtimer.h" module/kmod/watch/.lifecycle.o.cmd
}

@test "the packages and the arm64 guest ask for every library that a plain build installs" {
	local libraries

	libraries=$(sed -n '/^needed=(/,/)/p' tests/vm/packages | grep -oE '[a-z0-9-]+-dev')
	for library in $libraries; do
		grep -qw "$library" user/dist/debian/control
		grep -qw "$library" tests/vm/kernel
	done
}
