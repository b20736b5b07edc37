# SPDX-License-Identifier: GPL-2.0
# Loading the module, and what doctor says when that fails. In order: the last ones cannot be undone.

load lib
load modules

KO=/run/cqscope.ko

setup_file() {
	writable_modules
	mkdir "$MODULES/updates"
	strip -g -o /run/good.ko "$BUILD/cqscope.ko"
}

setup() {
	cp /run/good.ko $KO
}

teardown() {
	[[ ! -e /sys/module/cqscope ]] || rmmod cqscope
}

# finds CHECK STATUS REGEX [FILE]: in the finding and the remedy, which only 'ok' is without.
finds() {
	# shellcheck disable=SC2016
	shows "doctor ${4:-}" '.checks[] | select(.check == $check) | .status == $status and
		([.finding, .remedy[]] | join(" / ") | test($regex)) and (.remedy == []) == ($status == "ok")' \
		--arg check "$1" --arg status "$2" --arg regex "$3"
}

# section NAME: prints that section of KO, or nothing.
section() {
	: >/run/section
	objcopy --dump-section "$1=/run/section" $KO 2>/dev/null || true
	cat /run/section
}

# overwrite SECTION OFFSET TEXT: in KO.
overwrite() {
	section "$1" >/dev/null
	printf %s "$3" | dd of=/run/section bs=1 seek="$2" conv=notrunc status=none
	objcopy --update-section "$1=/run/section" $KO
}

# change_field NAME TEXT: the start of that field of modinfo.
change_field() {
	overwrite .modinfo $(($(section .modinfo | grep -zob "^$1=" | cut -d: -f1) + ${#1} + 1)) "$2"
}

# As if the module had been built against another definition of that symbol.
change_version_of() {
	[[ $(section __versions | wc -c) != 0 ]] || skip "this kernel has no __versions"
	overwrite __versions $(($(section __versions | grep -zobP "$1\$" | cut -d: -f1) - 8)) XXXX
}

@test "a module that is not installed, or only for another kernel, is named" {
	finds module failed 'not installed for this kernel / install it'
	fails_with 1 'not installed for this kernel' cqscope stat
	install -D $KO /lib/modules/5.10.0-1-amd64/updates/dkms/cqscope.ko
	finds module failed "installed for Linux 5.10.0-1-amd64, but this is .* / .*dkms autoinstall"
	cp $KO "$MODULES/updates"
	finds module failed 'not in the index .* depmod'
}

@test "with no ib_core and no device, watch loads what it needs and says that there is no device yet" {
	depmod
	[[ ! -e /sys/module/ib_core ]]
	fails_with 0 'there is no RDMA device yet' cqscope watch
	[[ -e /sys/module/ib_core && -e /sys/module/cqscope ]]
	finds devices failed 'no RDMA device / .* rdma link add'
	fails_with 1 $'\nfailed +devices +there is no RDMA device\n +load' cqscope doctor
	rxe_up
	shows stat '.devices[0] | .device == "rxe0" and .watched'
}

@test "output to a full disk or a closed pipe fails, and LANG=C gives plain ASCII" {
	cqscope watch
	cqscope load --address "$ADDR" --ios 20
	mkfifo /run/pipe
	for command in doctor stat "stat --json" "stat --prometheus" chains "chains --format pprof" incidents hints; do
		fails_with 1 'could not be written: No space left' sh -c "cqscope $command >/dev/full"
		# The pipe's only reader is closed before the command starts.
		fails_with 141 '^$' env --default-signal=PIPE bash -c "cqscope $command 5<>/run/pipe >/run/pipe 5<&-"
	done
	for command in doctor stat chains incidents pending; do
		LANG=C cqscope $command >/run/text
		[[ -s /run/text && -z $(tr -d '\n -~' </run/text) ]]
	done
}

@test "missing headers, a port that is down and no debugfs are warnings" {
	finds headers warning 'apt-get install linux-headers-'
	umount /sys/kernel/debug
	finds debugfs warning 'mount -t debugfs'
	ip link set net0 down
	finds devices warning 'no RDMA port is active'
	cqscope doctor
}

@test "after the ways out, all is well" {
	ln -s "$KDIR" "$MODULES/build"
	mount -t debugfs none /sys/kernel/debug
	ip link set net0 up
	within 20 shows doctor '.healthy and all(.checks[]; .status == "ok" or .check == "kernel")'
}

@test "an old kernel says what it cannot give" {
	if [[ $GUEST == 5.10 ]]; then
		finds kernel warning 'too old for some details; a new QP is seen only from its first modify; when an SRQ'
	else
		finds kernel ok 'has all that cqscope uses'
	fi
}

@test "a file is loaded after what it needs, and only if it is our module" {
	rdma link delete rxe0
	modprobe -r rdma_rxe rdma_ucm rdma_cm || [[ ! -e /sys/module/rdma_cm ]]
	fails_with 1 'is not the cqscope module' cqscope doctor "$(modinfo -n dummy)"
	fails_with 1 'is not the cqscope module' cqscope doctor /dev/zero
	fails_with 1 'cannot be read: No such file' cqscope doctor /run/nothing.ko
	[[ ! -e /sys/module/rdma_cm && ! -e /sys/module/cqscope ]]
	finds module ok 'is loaded' $KO
	rxe_up
}

@test "a module of another version, or of other source, is noticed" {
	change_field srcversion XX
	insmod $KO
	finds module warning 'other source than the installed one / reload'
	rmmod cqscope
	version=$(modinfo -F version $KO)
	LC_ALL=C sed -i "s/${version//./\\.}\\x00/${version//[0-9]/9}\\x00/g" $KO
	insmod $KO
	finds module warning "module is version ${version//[0-9]/9}, and this command is version $version"
	fails_with 0 "module is version ${version//[0-9]/9}, and this command" cqscope stat
}

@test "a module built for another kernel is explained" {
	change_field vermagic '4.9.0 '
	finds module failed 'built for Linux 4.9.0, but this is .* / build it' $KO
}

@test "a module built for another build of this kernel is explained" {
	change_version_of module_layout
	finds module failed 'another build of Linux .*module_layout differs.* reboot' $KO
}

@test "an RDMA stack with other symbol versions is explained, by every command" {
	change_version_of ib_register_client
	finds module failed 'another RDMA stack .*ib_register_client differs.*/ib_core.ko.*RDMA_DIR=' $KO
	cp $KO "$MODULES/updates"
	fails_with 1 'another RDMA stack' cqscope watch
}

@test "without symbol versions, the module is not loaded beside a foreign RDMA stack" {
	xzcat -f "$(modinfo -n ib_core)" | LC_ALL=C sed s/intree=Y/vendor=Y/ >"$MODULES/updates/ib_core.ko"
	LC_ALL=C sed -i 's/ modversions /             /' $KO
	depmod
	finds module failed 'but ib_core is .*/updates/ib_core.ko / .*RDMA_DIR=' $KO
	[[ ! -e /sys/module/cqscope ]]
	rm "$MODULES/updates/ib_core.ko"
	depmod
}

@test "a damaged file and a bad parameter are explained" {
	head -c 5000 /run/good.ko >"$MODULES/updates/cqscope.ko"
	fails_with 1 'cqscope.ko is missing or damaged' cqscope stat
	cp $KO "$MODULES/updates"
	install -D <(echo options cqscope watch=maybe) /run/modprobe.d/cqscope.conf
	fails_with 1 "the kernel says: cqscope: .maybe' invalid for parameter" cqscope stat
	rm /run/modprobe.d/cqscope.conf
}

@test "a user, and root in a namespace, are told what they lack" {
	cp "$BUILD/cqscope" /run
	fails_with 1 'failed +privilege.*loading it needs root' \
		setpriv --reuid 65534 --regid 65534 --clear-groups /run/cqscope doctor
	[[ ! -e /sys/module/cqscope ]]
	cqscope doctor
	fails_with 1 'failed +module +loaded, but cannot be reached' unshare --net cqscope doctor
}

@test "lockdown, and a kernel that wants signatures, are explained" {
	mount -t securityfs none /sys/kernel/security
	echo integrity >/sys/kernel/security/lockdown
	finds module failed 'under lockdown, .* is unsigned / sign it'
	echo 1 >/sys/module/module/parameters/sig_enforce
	umount /sys/kernel/security
	finds module failed '^this kernel takes only signed modules'

	openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=Stranger -keyout /run/key -out /run/key 2>/dev/null
	"$MODULES/build/scripts/sign-file" sha256 /run/key /run/key $KO
	finds module failed "does not trust the module's signature, by 'Stranger' / enrol" $KO
}

@test "a kernel that loads no more modules is explained" {
	echo 1 >/proc/sys/kernel/modules_disabled
	finds module failed 'modules_disabled'
}
