# SPDX-License-Identifier: GPL-2.0
# The stock drivers' bytes, keys and commands, and when they were slow.
load lib
load ../consumers/lib

FOLLOW=/sys/module/cqscope/parameters/follow_commands

setup_file() {
	rxe_up
	module_up
	cqscope watch
	modprobe -a brd dm_mod
	dmsetup create slow --noudevsync --table '0 8192 linear /dev/ram1 0'
	dmsetup mknodes
	nvmet_up
	set_all "$NVMET"/subsystems/disk/namespaces/1 enable=0 device_path=/dev/mapper/slow enable=1
	lio_up
	nvme_connect ,nr_io_queues=1
}

setup() {
	cqscope watch
	within 60 find_disk '/sys/block/nvme[0-9]n1'
	cqscope reset
}

teardown() {
	dmsetup resume --noudevsync slow
	echo Y >$FOLLOW
}

nothing_waits() {
	within 20 shows pending 'none(.commands[]; .idle | not)'
}

# counts_reads INITIATOR TARGET
counts_reads() {
	nothing_waits
	cqscope reset
	one_by_one read 8k 100
	within 10 shows stat "all(owner(\"$1\", \"$2\").commands;
			.started == 100 and .answered == 100 and .latency_ns.count == 100 and .unread == 0) and
		owner(\"$2\").bytes.rdma_write == 819200 and owner(\"$1\").bytes.send == owner(\"$2\").bytes.recv and
		owner(\"$1\").commands.latency_ns.p50 > owner(\"$2\").commands.latency_ns.p50"
	nothing_waits
}

# Stalls the target's disk, and starts a read of block 24.
stall() {
	dmsetup suspend --noudevsync slow
	in_background run_fio read --offset=12k --number_ios=1 --output-format=json --output="$BATS_TEST_TMPDIR/fio"
	within 60 shows pending '[.commands[] | select(.operation == "read")] | length == 2'
}

@test "NVMe: reads are counted exactly, in every view" {
	counts_reads nvme_rdma nvmet_rdma
	shows 'stat --history' '[.history[] | select(.owner == "nvmet_rdma")] |
		(map(.commands) | add) == 100 and (map(.bytes) | add) == 819200 + 100 * (64 + 16)'
	cqscope stat --prometheus >"$BATS_TEST_TMPDIR/metrics"
	grep -x 'cqscope_bytes_total{device="rxe0",owner="nvmet_rdma",opcode="rdma_write"} 819200' "$BATS_TEST_TMPDIR/metrics"
	grep -x 'cqscope_command_latency_seconds_count{device="rxe0",owner="nvme_rdma"} 100' "$BATS_TEST_TMPDIR/metrics"
	grep -x 'commands.answered 200' "$DEBUGFS"/counters
}

@test "an idle NVMe controller has only its event request, at both ends" {
	shows pending '.unseen_commands == [] and (.commands | map([.role, .operation, .idle]) | sort) ==
		[["initiator", "async_event_request", true], ["target", "async_event_request", true]]'
}

@test "a stalled read is named at both ends, and found again afterwards" {
	local stall_ns

	stall
	within 30 shows 'pending --older-than 2s' '[.commands[] | select(.idle | not)] |
		(map(.role) | sort) == ["initiator", "target"] and .[0].id == .[1].id and
		all(.protocol == "nvme" and .operation == "read" and .block == 24 and .bytes == 4096 and
			.progress == "delivered") and any(through("nvme_rdma_queue_rq"))'
	cqscope save --no-lines "$BATS_TEST_TMPDIR/capture"
	dmsetup resume --noudevsync slow
	wait "$JOB"
	cqscope pending "$BATS_TEST_TMPDIR/capture" | grep -E 'nvmet_rdma +target +read +0x[0-9a-f]+ +1 +24 +4 KiB'

	stall_ns=$(gojq '.jobs[0].read.lat_ns.max' "$BATS_TEST_TMPDIR/fio")
	echo "# fio: $stall_ns ns; cqscope: $(counter commands.latency_ns.max) ns" >&3
	shows stat "owner(\"nvme_rdma\").commands.latency_ns.max / $stall_ns | . > 0.8 and . < 1.05"
	shows 'stat --history' 'any(.history[]; .max_command_latency_ns > 2e9)'
	shows 'events --type slow_command --owner nvme_rdma' 'any(.events[];
		.numbers | .latency_ns.value > 2e9 and .block.value == 24 and .length.value == 4096) and
		any(.events[]; through("nvme_rdma_queue_rq"))'
	cqscope events --format trace | holds '.traceEvents |
		any(.ph == "X" and .name == "read" and .dur > 2e6) and any(.ph == "C" and .args.commands > 0)'
}

@test "commands that die with their QP are in its incident, and no longer pending" {
	stall
	echo 1 >/sys/class/nvme/nvme0/reset_controller &
	within 60 shows incidents 'any(of("nvmet_rdma")[].commands; .count == 1 and .oldest[0].block == 24)'
	dmsetup resume --noudevsync slow
	wait
	nothing_waits
	shows stat 'all(.owners[].commands; .died > 0 and .started == .answered + .died + .pending)'
}

@test "an incident has its key's history, a capture has the regions, and neither has a kernel address" {
	spoil nvmet_rdma rkey_of="$RDMA_WRITE"
	one_by_one read 8k
	within 30 shows incidents 'of("nvmet_rdma") | any(.cause.length == 8192 and .cause.rkey == .key.key and
		(.key.region | .owner == "nvme_rdma") and .key.region.keys[0].place == .cause.remote_place and
		(.key.region.keys[0] | .length == 8192 and (.access | test("remote_write")) and
			(.registered | through("nvme_rdma_queue_rq"))))'
	cqscope incidents | grep 'Key registered .* earlier by'
	cqscope save --no-lines "$BATS_TEST_TMPDIR/capture"
	holds 'any(.regions[]; .state == "deregistered") and any(.regions[].keys[]; .invalidated_by_peer) and
		all(.. | numbers; . < 4e18) and
		all(.. | objects | .place, .local_place, .remote_place | values; . < 1073741824)' <"$BATS_TEST_TMPDIR/capture"
}

@test "regions are counted by owner, and go with their controller" {
	shows stat 'any(.regions.owners[]; .owner == "nvme_rdma" and .live > 128)'
	nvme_disconnect
	within 30 shows stat 'none(.regions.owners[]; .owner == "nvme_rdma")'
	shows pending '.commands == []'
	nvme_connect ,nr_io_queues=1
}

@test "switched off, no header is read; switched on, at once" {
	echo N >$FOLLOW
	one_by_one read 8k 3
	shows stat '.totals | .commands.started == 0 and .bytes.rdma_write == 24576'
	shows pending '.commands == [] and all(.unseen_commands[]; .reason == "off")'
	echo Y >$FOLLOW
	one_by_one read 8k 3
	within 10 shows stat '.totals.commands.answered == 6'
}

@test "a late watch claims no stuck command, and is exact once the old receives are used up" {
	cqscope unwatch
	cqscope watch
	one_by_one read 4k 5
	shows pending '.commands == [] and all(.unseen_commands[]; .reason == "partial")'
	shows stat 'owner("nvme_rdma").commands | .unfollowed == 5 and .unread == 5'
	one_by_one read 512 260
	counts_reads nvme_rdma nvmet_rdma
}

@test "iSER: reads are counted exactly, and a reset and a logout leave nothing" {
	iser_login
	counts_reads ib_iser ib_isert
	sg_reset --device --no-escalate "$DISK"
	iser_logout
	nothing_waits
	shows stat 'all(owner("ib_iser", "ib_isert").commands; .started > 100 and .started == .answered and .unread == 0)'
}

@test "SRP: reads are counted exactly, and a reset leaves nothing" {
	srp_up
	counts_reads ib_srp ib_srpt
	sg_reset --device --no-escalate "$DISK"
	nothing_waits
	shows stat 'all(owner("ib_srp", "ib_srpt").commands; .started > 100 and .started == .answered and .unread == 0)'
}

@test "NFS: as many commands as the kernel has made calls" {
	local calls

	FAR_ADDR=$ADDR nfs_connect
	nfs_work 5
	nfs_leave
	calls=$(awk '$1 == "rpc" { print $2 }' /proc/net/rpc/nfs)
	echo "# $calls calls" >&3
	within 10 shows stat "owner(\"rpcrdma\").commands | .started == 2 * $calls and .answered == .started and .unread == 0"
	nothing_waits
}
