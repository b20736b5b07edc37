# SPDX-License-Identifier: GPL-2.0
# 'why' on real faults. Each case asks the module, and then a capture. The last ones break the rig.
load lib
load recipes

SOON='--older-than 2s'

setup_file() {
	recipes_up
	slow_disk_up
	lio_up
}

setup() {
	[[ ! -d /sys/module/cqscope ]] || cqscope reset
}

teardown() {
	[[ -d /sys/module/cqscope ]] || return 0
	[[ ${BATS_TEST_COMPLETED:-} ]] || cqscope save --no-lines "/run/out/case-${BATS_TEST_TMPDIR##*/}.json"
	[[ ! -d /sys/module/cqs_spoil ]] || spoil none retries=-1 lose_receives=0 hold_drains=0
	[[ ! -d /sys/module/cqs_blunder ]] || blunder none no_access=0
	[[ ! -d /sys/module/cqs_toy ]] || rmmod cqs_toy
	dmsetup resume --noudevsync slow
	ip link set near mtu 9000
	mend
}

# asked 'ARGUMENT...' FILTER: the filter must hold, and the status must be 1 exactly for a failure.
asked() {
	local words json status=0

	read -ra words <<<"$1"
	json=$(cqscope why --no-lines --json "${words[@]}") || status=$?
	holds "(if any(.findings[]; .severity == \"failure\") then 1 else 0 end) == $status and ($2)" <<<"$json"
}

# finds 'OPTION...' CODE REGEX [FILTER]: the only failure, or else the only warning, has that code.
# REGEX is tried on its summary and evidence.
finds() {
	# shellcheck disable=SC2016
	local filter='.findings[0].severity as $gravest | [.findings[] | select(.severity == $gravest)] |
		length == 1 and (.[0] | .code == "'$2'" and ([.summary, .evidence[]] | join(" ") | test("'$3'")) and
		'"${4:-true})"

	within 60 asked "$1" "$filter"
	cqscope save --no-lines "$BATS_TEST_TMPDIR/capture"
	asked "$1 $BATS_TEST_TMPDIR/capture" "$filter"
}

finds_nothing() {
	asked '' '.findings == [] and (.looked_at | length > 0)'
}

connect() {
	nvme_connect ,nr_io_queues=1
	cqscope reset
}

@test "without the module, it tells the QPs' states" {
	toy late_recv
	asked '' '.findings[0] | .code == "qp_failed" and .owner == "cqs_toy" and .device == "rxe1"'
	[[ ! -d /sys/module/cqscope ]]
	rmmod cqs_toy
	module_up
	cqscope why | grep 'Nothing was being watched'
	cqscope watch
}

@test "a consumer without a mistake gives no finding" {
	toy none
	finds_nothing
	rmmod cqs_toy
	toy key_none
	finds_nothing
}

@test "no listener" {
	recipe_no_listener
	finds '' connect_rejected "nobody listens on $ADDR:4421 .reason 8"
}

@test "no route" {
	recipe_no_route
	finds '' no_route "no route to $NOWHERE"
}

@test "no path" {
	recipe_no_path
	finds '' connect_unanswered "$ADDR:4420.*sent [0-9]+ packets, and received none" .details.ongoing
}

@test "too many scatter entries" {
	recipe_too_many_sges
	finds '' post_refused "EINVAL.*more than the QP's 1" 'through("nvme_rdma_post_send")'
}

@test "a full send queue" {
	toy full_queue
	finds '--older-than 1h' post_refused 'ENOMEM.*127 of 127.*127 signalled send requests from toy_send' 'through("toy_send")'
}

@test "no more memory regions" {
	recipe_no_mrs
	finds '' verb_failed 'alloc_mr.*EINVAL.*after 100 that worked' 'through("^nvme_rdma")'
}

@test "a key that was invalidated" {
	toy key_invalidated
	finds '' key_invalidated 'in toy_invalidate' 'through("toy_invalidate") and (.details.parties | length == 3)'
}

@test "a region that was deregistered" {
	toy key_freed
	finds '' key_deregistered 'in toy_free_region' 'through("toy_free_region")'
}

@test "a key without the right" {
	toy key_access
	finds '' key_access 'needs remote_write' 'through("toy_register")'
}

@test "a write past the end of its region" {
	toy key_range
	finds '' key_range '8192 bytes into a region of 4096'
}

@test "the NVMe host registers its buffer without remote read" {
	connect
	blunder nvme_rdma no_access=4
	one_by_one write 64k
	finds '' key_access 'needs remote_read' 'through("nvme_rdma_queue_rq") and .details.then.flushed > 100'
}

# bats test_tags=long
@test "the iSER target uses a key that was never given out" {
	iser_login
	blunder ib_isert wrong_rkey=1
	in_background one_by_one read 4k
	finds '--older-than 1h' key_unknown 'names no region' '.owner == "ib_isert"'
	iser_logout
}

@test "a key that the driver spoils is no fault of the consumer" {
	connect
	spoil nvmet_rdma rkey_of="$RDMA_WRITE"
	one_by_one read 4k
	finds '' request_failed 'valid as posted' '(.advice | test("below the consumer"))'
}

@test "a target that sits on a read: while it does, in a summary, in top, in the metrics, and after a reset" {
	local sits='read of 4096 bytes at block 0.*nvmet_rdma.*ha[sd] it and ha[sd] not answered'

	connect
	in_background cqscope watch --save "$BATS_TEST_TMPDIR/saved" >"$BATS_TEST_TMPDIR/keeper"
	local keeper=$JOB
	dmsetup suspend --noudevsync slow
	in_background one_by_one read 4k
	finds '' command_unanswered "$sits" '.details.ongoing and through("nvme_rdma_queue_rq")'
	fails_with 1 'FAILURE  the nvme read.*Still waiting: 0 requests and 2 commands' cqscope watch --strict --no-lines -- true
	cqscope watch --fail-on-error --no-lines -- true
	cqscope stat --prometheus | grep -x 'cqscope_findings{code="command_unanswered",severity="failure"} 1'
	TERM=vt100 COLUMNS=200 script -qec 'cqscope top -n 1' /dev/null | grep 'FAILURE: the nvme read'

	within 60 grep ^Saved "$BATS_TEST_TMPDIR/keeper"
	echo 1 >/sys/class/nvme/nvme0/reset_controller &
	within 60 shows incidents '.incidents | length >= 3'
	dmsetup resume --noudevsync slow
	wait $! "$JOB"
	finds '' command_unanswered "$sits" '.details.then.qps_closed == 4'

	kill "$keeper"
	wait "$keeper"
	[[ $(grep -c ^Saved "$BATS_TEST_TMPDIR/keeper") == 1 ]]
	asked "$BATS_TEST_TMPDIR/saved" '.findings[0].code == "command_unanswered"'
	cqscope watch --strict --no-lines -- true | grep 'Findings: none'
}

@test "watch --save keeps the first capture and the latest, and no file of another" {
	local folder=$BATS_TEST_TMPDIR

	touch "$folder"/cqscope-20200101T0000{10..49}Z-old-mtu.json "$folder/notes.json"
	in_background cqscope watch --no-lines --save "$folder" >/run/keeper
	within 30 grep Saving /run/keeper
	recipe_no_route
	within 60 grep ^Saved /run/keeper
	kill "$JOB"
	wait "$JOB"
	[[ $(compgen -G "$folder/cqscope-*" | wc -l) == 32 && $(grep -c ^Removed /run/keeper) == 9 ]]
	ls "$folder"/{notes.json,*T000010Z-old-mtu.json,*T000049Z-old-mtu.json,*-no_route.json}
	fails_with 1 'cannot be saved in /proc/none' cqscope watch --save /proc/none
}

@test "--strict fails for a connection that did not come up, and if the record was reset" {
	export -f nvme_try
	export ADDR
	fails_with 1 'FAILURE.*nobody listens' cqscope watch --strict --no-lines -- bash -c "! nvme_try $ADDR 4421"
	fails_with 1 'cannot be ruled out, since the record was reset' cqscope watch --strict -- cqscope reset
	fails_with 3 Findings cqscope watch --strict -- sh -c 'exit 3'
}

@test "a drain that is never flushed" {
	connect
	spoil nvme_rdma hold_drains=1
	in_background nvme_disconnect
	finds "$SOON" drain_stuck 'receive that was never flushed.*nvme_rdma_stop_queue[^ ]* has waited' 'through("ib_drain")'
	spoil none hold_drains=0
	wait "$JOB"
}

@test "a CQ that was armed too late" {
	toy late_arm
	finds "$SOON" cq_not_polled 'armed too late.*was delivered'
}

@test "the same, when the wire is cut" {
	wire_cut
	toy late_arm
	finds '--older-than 4s' peer_unreachable 'completer_retry_err rose.*nothing has arrived'
}

@test "a CQ that is too small" {
	toy small_cq count=20
	finds "$SOON" cq_overrun '20 signalled requests on a CQ of 7'
}

@test "a handler that sleeps" {
	toy sleepy count=64
	finds '--older-than 1h' slow_handler 'toy_done of cqs_toy on rxe1 takes [0-9.]+ m?s' '.severity == "warning"'
}

@test "receives that come too late" {
	toy late_recv
	finds '' no_receives 'cqs_toy on rxe0.*had no receive.*rnr_retry is 0'
}

@test "an NVMe target whose receives run out" {
	connect
	spoil nvmet_rdma lose_receives=1
	in_background taskset 1 dd if="$DISK" of=/dev/null iflag=direct bs=4k count=200 status=none
	finds '--older-than 3s' no_receives 'nvmet_rdma on rxe0 QP [0-9]+ has no receive'
}

@test "an iSER initiator whose receives run out" {
	iser_login
	spoil ib_iser lose_receives=1
	in_background one_by_one read 4k 200
	within 60 shows incidents 'of("ib_isert") | any(.kind == "error")'
	spoil none lose_receives=0
	finds '--older-than 1h' no_receives 'ib_iser on rxe1.*had no receive.*rnr_retry_exc_err'
	wait "$JOB"
	iser_logout
}

@test "a message that is longer than its receive" {
	toy short_recv
	finds '' receive_too_small 'message of 1000 bytes.*receive of 100 bytes' 'through("toy_receive")'
}

@test "a path without jumbo frames" {
	spoil none retries=2
	connect
	drop 'meta length > 1500'
	one_by_one read 512 20
	in_background one_by_one read 64k
	finds '--older-than 1h' peer_unreachable 'rdma_write of 65536 bytes.*path MTU is 4096, so this request needs jumbo'
}

read_until_there_is() {
	until [[ -e $1 ]]; do one_by_one read 256k 4 || return; done
}

# By count and not by rate, which on a fast host drops only the ends of bursts, and leaves no gap.
@test "packets that are lost in one direction" {
	[[ $GUEST != 5.10 ]] || skip "this kernel's Soft-RoCE sends a whole message again, so none gets through"
	connect
	drop "ip saddr $ADDR numgen inc mod 97 == 10"
	in_background read_until_there_is "$BATS_TEST_TMPDIR/enough"
	finds '--older-than 1h' packet_loss "from $ADDR.* to $FAR_ADDR" '.severity == "warning"'
	wire_mend
	touch "$BATS_TEST_TMPDIR/enough"
	wait "$JOB"
}

@test "logging out under load gives no finding" {
	connect
	in_background run_fio randread --time_based --runtime=600 --output=/dev/null 2>/dev/null
	within 60 shows stat '.totals.completed > 200'
	nvme_disconnect
	wait "$JOB" || true
	iser_login
	in_background run_fio randwrite --bs=64k --iodepth=4 --time_based --runtime=600 --output=/dev/null 2>/dev/null
	within 60 shows stat 'owner("ib_isert").posted.rdma_read > 20'
	iser_logout
	wait "$JOB" || true
	asked '--older-than 1min' '.findings == []'
}

# bats test_tags=long
@test "ports with different MTUs" {
	ip link set near mtu 1500
	within 30 shows stat 'any(.ports[]; .device == "rxe0" and .mtu == 1024)'
	in_background nvme_try
	finds "$SOON" mtu 'path MTU of 4096, but port 1 of rxe0 takes only 1024'
	# The connect would wait for a minute.
	rdma link delete rxe1
	wait "$JOB" || true
	rdma link add rxe1 type rxe netdev far
}

@test "a device that is deleted under load, and one that nothing uses" {
	connect
	in_background run_fio randread --time_based --runtime=600 --output=/dev/null 2>/dev/null
	within 60 shows stat '.totals.completed > 200'
	rdma link delete rxe1
	finds '--older-than 1h' device_removed 'rxe1 was removed while it was in use' '.details.then.qps_closed >= 2'
	wait "$JOB" || true
	rdma link add rxe1 type rxe netdev far
	nvme_connect ,nr_io_queues=1
	cqscope reset
	nvme_disconnect
	rdma link delete rxe1
	finds_nothing
	rdma link add rxe1 type rxe netdev far
}

@test "a port that goes down under load" {
	recipe_port_down
	finds '' port_down 'port 1 of rxe. went down at the same time'
}
