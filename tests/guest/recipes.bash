# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Faults that end in no failed completion. Each recipe returns at the moment when a user would ask
# what is wrong, and 'mend' clears up. They need lib.bash, and recipes_up.

NOWHERE=198.51.100.9

# An NVMe target on rxe0, whose host will be on rxe1.
recipes_up() {
	wire_up
	nvmet_up
	insmod "$BUILD/cqs_limit.ko"
}

# limit MODULE PARAMETER=VALUE: see tests/modules/cqs_limit.c.
limit() {
	set_all /sys/module/cqs_limit/parameters victim="$1" "${@:2}"
}

# nvme_try [ADDRESS [PORT]]: fails if the controller does not come up.
nvme_try() {
	echo "nqn=disk,transport=rdma,traddr=${1:-$ADDR},trsvcid=${2:-4420},nr_io_queues=1,keep_alive_tmo=3600,reconnect_delay=1" >/dev/nvme-fabrics
}

nvme_fails() {
	! nvme_try "$@"
}

# packets DEVICE sent|rcvd
packets() {
	cat "/sys/class/infiniband/$1/ports/1/hw_counters/$2_pkts"
}

has_sent() {
	(($(packets "$1" sent) >= $2))
}

recipe_no_listener() {
	nvme_fails "$ADDR" 4421
}

recipe_no_route() {
	nvme_fails $NOWHERE
}

# IP works, but RoCE does not get through. The host has repeated its request, and still waits.
recipe_no_path() {
	local before

	[[ $GUEST != 5.10 ]] || skip "this kernel's NVMe host gives up after 3 s, before its request is repeated"
	before=$(packets rxe1 sent)
	wire_cut
	in_background nvme_try
	WAITER=$JOB
	within 60 has_sent rxe1 $((before + 2))
	sleep 1.5 # for the next sample of the port
}

recipe_too_many_sges() {
	limit nvme_rdma send_sge=1
	nvme_fails || [[ $GUEST == 5.10 ]] # whose host takes a connect that it could not post for done
}

recipe_no_mrs() {
	limit nvme_rdma mrs=100
	nvme_fails
}

# The host's port goes down under load. Soft-RoCE may never connect through it again: run it last.
recipe_port_down() {
	local before

	nvme_connect ,nr_io_queues=1,reconnect_delay=300
	before=$(packets rxe1 sent)
	in_background one_by_one write 4k 400 2>/dev/null
	within 60 has_sent rxe1 $((before + 20))
	ip link set far down
	# There Soft-RoCE stops the connection manager's QP for good, and a disconnect would hang.
	[[ $GUEST != 5.10 ]] || STAYS_CONNECTED=yes
	within 30 grep DOWN /sys/class/infiniband/rxe1/ports/1/state
}

# toy BUG [PARAMETER=VALUE...]: see tests/modules/cqs_toy.c.
toy() {
	insmod "$BUILD/cqs_toy.ko" bug="$1" "${@:2}"
	set_all /sys/module/cqs_toy/parameters go=1
}

# blunder MODULE PARAMETER=VALUE: see tests/modules/cqs_blunder.c.
blunder() {
	[[ -e /sys/module/cqs_blunder ]] || insmod "$BUILD/cqs_blunder.ko"
	set_all /sys/module/cqs_blunder/parameters victim="$1" "${@:2}"
}

# drop CONDITION...: the wire drops the RoCE packets that match, as nft reads it.
drop() {
	nft add rule ip wire roce udp dport 4791 "$@" drop
}

# Puts the NVMe target on a disk that 'dmsetup suspend --noudevsync slow' stalls.
slow_disk_up() {
	modprobe dm_mod
	dmsetup create slow --noudevsync --table '0 8192 linear /dev/ram1 0'
	dmsetup mknodes
	set_all "$NVMET/subsystems/disk/namespaces/1" enable=0 device_path=/dev/mapper/slow enable=1
}

mend() {
	if [[ ${WAITER:-} ]]; then
		kill "$WAITER"
		wait "$WAITER" || true
	fi
	WAITER=
	limit none send_sge=0 mrs=-1
	wire_mend
	[[ ${STAYS_CONNECTED:-} ]] || nvme_disconnect
}
