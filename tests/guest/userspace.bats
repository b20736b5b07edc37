# SPDX-License-Identifier: GPL-2.0
# Each half against an implementation in user space.
load lib

setup_file() {
	rxe_up
	modprobe rdma_ucm
	module_up
}

@test "libiscsi logs in to 'serve'" {
	serve --size 4M
	iscsi-inq iser://"$ADDR"/"$IQN"/0 | grep DIRECT_ACCESS
	iscsi-readcapacity16 iser://"$ADDR"/"$IQN"/0 | grep -x 'Total size:4194304'
	stop_serving
}

# tgt ends a login only when its last response has completed, and drops a connection whose first
# command is quicker than that. Only such a load is tried again.
despite_login_race() {
	local result

	for _ in {1..5}; do
		: >/run/tgtd.log
		result=$("$@") && break
		grep 'non-login pdu during login phase' /run/tgtd.log >&2 || break
	done
	echo "$result"
}

@test "verified loads pass against tgt" {
	truncate -s 16M /run/disk
	in_background tgtd --foreground --iser pool_sz_mb=64 --iscsi portal="$ADDR":3270 &>>/run/tgtd.log
	within 60 tgtadm -L iser -m target -o new -t 1 -T "$IQN"
	tgtadm -L iser -m logicalunit -o new -t 1 -l 1 -b /run/disk
	tgtadm -L iser -m target -o bind -t 1 -I ALL
	tgtadm -L iser -m target -o bind -t 1 -Q "$HOST_IQN"
	verifies despite_login_race cqscope load --address "$ADDR" --target "$IQN" --initiator "$HOST_IQN" --lun 1
}

teardown_file() {
	pkill -KILL -x tgtd
}
