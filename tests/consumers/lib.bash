# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Each RDMA consumer of the stock kernel, over the wire of wire_up. NAME_connect brings up both its
# ends, NAME_work COUNT makes about so many requests, and NAME_leave is an orderly disconnection.

# exercise FILE COUNT: reads and writes of several sizes, all at once.
exercise() {
	local size copies=() copy

	for size in 4k 12k 64k; do
		dd if=/dev/zero of="$1" oflag=direct conv=notrunc bs=$size count=$(($2 / 6)) status=none &
		copies+=($!)
		dd if="$1" of=/dev/null iflag=direct bs=$size count=$(($2 / 6)) status=none &
		copies+=($!)
	done
	for copy in "${copies[@]}"; do wait "$copy" || return; done
}

# A disk gets a name that lasts from case to case.
keep_disk() {
	ln -s "$DISK" "/run/$1.disk"
}

iser_connect() {
	lio_up
	iser_login 'node.conn[0].timeo.noop_out_'{interval=2,timeout=600}
	keep_disk iser
}
iser_work() { exercise /run/iser.disk "$1"; }
iser_leave() { iser_logout; }

nvmf_connect() {
	nvmet_up
	nvme_connect
	keep_disk nvmf
}
nvmf_work() { exercise /run/nvmf.disk "$1"; }
nvmf_leave() { nvme_disconnect; }

srp_connect() {
	srp_up
	keep_disk srp
}
srp_work() { exercise /run/srp.disk "$1"; }
srp_leave() { set_all /sys/class/srp_remote_ports/* delete=1; }

# shared NAME: a file in RAM to serve from /run/NAME, and a place to mount it.
shared() {
	mkdir "/run/$1" "/run/$1.mount"
	mount -t tmpfs "$1" "/run/$1"
	truncate -s 8M "/run/$1/file"
}

nfs_connect() {
	shared nfs
	modprobe -a nfsd nfsv4 rpcrdma
	mount -t nfsd nfsd /proc/fs/nfsd
	mount -t tmpfs state /var/lib/nfs
	mkdir /var/lib/nfs/v4recovery
	touch /var/lib/nfs/etab
	exportfs -io rw,fsid=0,insecure,no_root_squash,no_subtree_check "*:/run/nfs"
	rpc.mountd -N 2 -N 3 3>&-
	set_all /proc/fs/nfsd versions=$'-2 -3 +4\n' nfsv4gracetime=$'10\n' portlist=$'rdma 20049\n' threads=$'2\n'
	mount -it nfs4 -o "vers=4.2,proto=rdma,port=20049,addr=$ADDR,clientaddr=$FAR_ADDR" "$ADDR:/" /run/nfs.mount
}
nfs_work() { exercise /run/nfs.mount/file "$1"; }
nfs_leave() { umount -i /run/nfs.mount; }

9p_connect() {
	shared 9p
	modprobe -a rdma_ucm 9pnet_rdma
	in_background relay9p "$ADDR" 5640 diod --foreground --rfdno=0 --wfdno=1 --no-auth --no-userdb \
		--export=/run/9p &>/run/9p.log
	within 60 grep listening /run/9p.log
	mount -t 9p -o trans=rdma,port=5640,version=9p2000.L,msize=65536,aname=/run/9p,uname=root,access=0 "$ADDR" /run/9p.mount
}
9p_work() { exercise /run/9p.mount/file "$1"; }
9p_leave() { umount /run/9p.mount && pkill -x relay9p; }

rds_connect() { modprobe rds_rdma; }
rds_work() { chatter rds "$FAR_ADDR" "$ADDR" "$1"; }
rds_leave() { within 60 rmmod rds_rdma; }

smc_connect() { modprobe smc; }
smc_work() { chatter smc "$FAR_ADDR" "$ADDR" "$1"; }
smc_leave() { within 60 rmmod smc; }

rtrs_connect() {
	modprobe brd
	insmod "$BUILD/rtrs/rtrs-core.ko"
	insmod "$BUILD/rtrs/rtrs-server.ko" sess_queue_depth=32
	insmod "$BUILD/rtrs/rtrs-client.ko"
	insmod "$BUILD/rtrs/rnbd-server.ko"
	insmod "$BUILD/rtrs/rnbd-client.ko"
	set_all /sys/class/rnbd-client/ctl map_device="sessname=test path=ip:$ADDR device_path=/dev/ram1"
	within 60 find_disk '/sys/block/rnbd0'
}
rtrs_work() { exercise /dev/rnbd0 "$1"; }
rtrs_leave() { set_all /sys/block/rnbd0/rnbd unmap_device=normal; }
