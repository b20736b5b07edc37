# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# Soft-RoCE and the kernel's own RDMA storage drivers, looped back inside one guest.

ADDR=192.0.2.1
ADDR6=2001:db8::1
FAR_ADDR=192.0.2.2
IQN=iqn.2026-12.com.example:disk
HOST_IQN=iqn.2026-12.com.example:host
LIO=/sys/kernel/config/target
LIO_GROUP=$LIO/iscsi/$IQN/tpgt_1
NVMET=/sys/kernel/config/nvmet

[[ ${GUEST:-} ]] || {
	echo "this loads kernel modules, and runs only in a guest: see tests/vm/boot" >&2
	exit 1
}

# An old ib_iser signals only one send in so many, and posts so many receives at a time.
ISER_BATCH=1
[[ $GUEST != 5.10 ]] || ISER_BATCH=32

# A bad remote key fails the request. A new Soft-RoCE also raises an event at the responder.
BAD_KEY_ERRORS=1
[[ $GUEST != newest ]] || BAD_KEY_ERRORS=2

# within SECONDS COMMAND...: repeats COMMAND until it succeeds. A guest that gets little of the
# host's time still makes a try for each of the first ten seconds.
within() {
	local deadline=$((SECONDS + $1)) tries=$(($1 < 10 ? $1 : 10))

	until "${@:2}" >/dev/null 2>&1; do
		((--tries > 0 || SECONDS < deadline)) || {
			echo "still false after $1 s: ${*:2}" >&2
			"${@:2}"
			return
		}
		sleep 0.2
	done
}

# set_all FOLDER NAME=VALUE...: writes attributes in configfs or sysfs, in order.
set_all() {
	local setting

	for setting in "${@:2}"; do
		printf %s "${setting#*=}" >"$1/${setting%%=*}" || return
	done
}

module_up() {
	modprobe rdma_cm
	insmod "$BUILD/cqscope.ko" "$@"
}

# rxe_up [DRIVER]: the device rxe0, or siw0, with the addresses ADDR and ADDR6.
rxe_up() {
	local driver=${1:-rxe}

	modprobe -a dummy rdma_cm "${driver/rxe/rdma_rxe}"
	ip link show net0 &>/dev/null || ip -batch - <<-END
		link add net0 up mtu 9000 type dummy
		address add $ADDR/24 dev net0
		address add $ADDR6/64 dev net0 nodad
	END
	rdma link add "${driver}0" type "$driver" netdev net0
}

# In place of rxe_up: targets on rxe0 and initiators on rxe1, joined by a wire that can be cut.
wire_up() {
	local near=02:00:00:00:00:01 far=02:00:00:00:00:02

	modprobe -a veth rdma_cm rdma_rxe
	# The last three put the wire's routes before the local table, which would bypass it.
	ip -batch - <<-END
		link add near address $near mtu 9000 type veth peer far address $far mtu 9000
		link set near up
		link set far up
		address add $ADDR/24 dev near
		address add $FAR_ADDR/24 dev far
		neighbour add $FAR_ADDR dev near lladdr $far
		neighbour add $ADDR dev far lladdr $near
		route add table 7 $FAR_ADDR dev near src $ADDR
		route add table 7 $ADDR dev far src $FAR_ADDR
		rule add priority 1 iif lo table 7
		rule add priority 2 table local
		rule delete priority 0
	END
	set_all /proc/sys/net/ipv4/conf near/accept_local=1 far/accept_local=1
	# Else each CPU delivers what it has sent, and packets overtake each other.
	[[ ! -e /sys/class/net/near/queues/rx-0/rps_cpus ]] || set_all /sys/class/net {near,far}/queues/rx-0/rps_cpus=1
	rdma link add rxe0 type rxe netdev near
	rdma link add rxe1 type rxe netdev far
	nft 'add table ip wire; add chain ip wire roce { type filter hook input priority 0; }'
}

# nic_up ADDRESS: in place of rxe_up, in a guest that has a network card.
nic_up() {
	modprobe -a virtio_net rdma_cm rdma_rxe
	ip address add "$1/24" dev eth0
	ip link set eth0 up
	rdma link add rxe0 type rxe netdev eth0
}

wire_cut() {
	nft add rule ip wire roce udp dport 4791 drop
}

wire_mend() {
	nft flush chain ip wire roce
}

configfs_up() {
	modprobe -a configfs "$@"
	mountpoint -q /sys/kernel/config || mount -t configfs configfs /sys/kernel/config
}

# lio_disk FOLDER GROUP INITIATOR [BLOCK_SIZE]: 64 MiB of RAM as LUN 0, for one initiator.
lio_disk() {
	local disk=$LIO/core/$1

	mkdir -p "$disk" "$2/lun/lun_0" "$2/acls/$3/lun_0"
	set_all "$disk" control=rd_pages=16384 enable=1 attrib/block_size="${4:-512}"
	ln -s "$disk" "$2/lun/lun_0/disk"
	ln -s "$2/lun/lun_0" "$2/acls/$3/lun_0/disk"
}

# lio_up [BLOCK_SIZE]: the stock iSER target. It sends no pings, so that counts are exact.
lio_up() {
	local portal

	configfs_up target_core_mod iscsi_target_mod ib_isert
	lio_disk rd_mcp_0/iser "$LIO_GROUP" $HOST_IQN "$@"
	for portal in $ADDR $(ip -6 -o address show to $ADDR6 | sed "s/.*/[$ADDR6]/"); do
		mkdir "$LIO_GROUP/np/$portal:3260"
		set_all "$LIO_GROUP/np/$portal:3260" iser=1
	done
	set_all "$LIO_GROUP" acls/$HOST_IQN/attrib/nopin_timeout=0 attrib/authentication=0 enable=1
}

iscsid_up() {
	modprobe -a ib_iser sd_mod
	rm -f /etc/iscsi/initiatorname.iscsi # only the host's root could open it
	echo "InitiatorName=$HOST_IQN" >/etc/iscsi/initiatorname.iscsi
	[[ -e /run/iscsid.pid ]] || iscsid 3>&- 4>&-
}

# find_disk GLOB: sets DISK to the block device that sysfs lists there, once it can be used.
find_disk() {
	local found

	found=$(compgen -G "$1" | tail -n 1)
	DISK=/dev/${found##*/}
	[[ $found && -b $DISK ]] && echo 2 >"$found/queue/nomerges" &&
		dd if="$DISK" of=/dev/null bs=4k count=1 iflag=direct status=none
}

# iser_login [KEY=VALUE...]: the stock initiator, without pings. Sets DISK.
iser_login() {
	local setting

	iscsid_up
	iscsiadm -m node -T $IQN -p $ADDR -I iser -o new >/dev/null
	for setting in node.conn[0].timeo.noop_out_{interval,timeout}=0 "$@"; do
		iscsiadm -m node -T $IQN -o update -n "${setting%%=*}" -v "${setting#*=}"
	done
	iscsiadm -m node -T $IQN --login >/dev/null
	within 60 find_disk '/sys/class/iscsi_session/*/device/target*/*/block/*'
}

iser_logout() {
	iscsiadm -m node -T $IQN --logout >/dev/null
}

nvmet_up() {
	local subsystem=$NVMET/subsystems/disk

	configfs_up brd nvmet nvmet_rdma nvme_rdma
	mkdir -p $subsystem/namespaces/1 $NVMET/ports/1
	set_all $subsystem attr_allow_any_host=1 namespaces/1/{device_path=/dev/ram0,enable=1}
	set_all $NVMET/ports/1 addr_{trtype=rdma,adrfam=ipv4,traddr=$ADDR,trsvcid=4420}
	nvmet_start
}

nvmet_start() {
	ln -s $NVMET/subsystems/disk $NVMET/ports/1/subsystems/disk
}

nvmet_stop() {
	rm $NVMET/ports/1/subsystems/disk
}

# nvme_connect [,OPTION=VALUE...]: with no keep-alive in a test's time. Sets DISK.
nvme_connect() {
	echo "nqn=disk,transport=rdma,traddr=$ADDR,keep_alive_tmo=3600,reconnect_delay=1${1:-}" >/dev/nvme-fabrics
	within 60 find_disk '/sys/block/nvme[0-9]n1'
}

nvme_disconnect() {
	local control

	for control in /sys/class/nvme/nvme*/delete_controller; do
		[[ ! -e $control ]] || echo 1 >"$control"
	done
}

# srp_up [,OPTION=VALUE...]: the stock SRP target and initiator. Sets DISK.
srp_up() {
	local gid guid hosts

	configfs_up target_core_mod ib_srpt ib_srp sd_mod
	gid=$(cut -d: -f5- /sys/class/infiniband/rxe0/ports/1/gids/0)
	guid=$(sed s/^0x// /sys/module/ib_srpt/parameters/srpt_service_guid)
	hosts=(/sys/class/infiniband_srp/*)
	lio_disk rd_mcp_1/srp "$LIO/srpt/$gid/$gid" $ADDR
	set_all $LIO/srpt discovery_auth/rdma_cm_port=5555 "$gid/$gid/enable=1"
	echo "dest=$ADDR:5555,id_ext=$guid,ioc_guid=$guid${1:-}" >"${hosts[-1]}/add_target"
	within 60 find_disk '/sys/class/srp_host/*/device/target*/*/block/*'
}

# run_fio RW [OPTION...]: on DISK, in 4 KiB at depth 16 unless the options say otherwise.
run_fio() {
	fio --name=test --thread --filename="$DISK" --direct=1 --ioengine=libaio --iodepth=16 \
		--bs=4k --verify_state_save=0 --eta=never --rw="$1" "${@:2}"
}

# one_by_one read|write SIZE [COUNT]: direct I/O on DISK.
one_by_one() {
	local ends=(if=/dev/zero of="$DISK" oflag=direct)

	[[ $1 == write ]] || ends=(if="$DISK" of=/dev/null iflag=direct)
	dd "${ends[@]}" bs="$2" count="${3:-1}" status=none
}

# spoil MODULE PARAMETER=VALUE: see tests/modules/cqs_spoil.c.
spoil() {
	[[ -e /sys/module/cqs_spoil ]] || insmod "$BUILD/cqs_spoil.ko"
	set_all /sys/module/cqs_spoil/parameters victim="$1" "${@:2}"
}

# Values of enum ib_wr_opcode, for spoil.
RDMA_WRITE=0 SEND=2 RDMA_READ=4
