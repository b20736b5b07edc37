# SPDX-License-Identifier: GPL-2.0
# 'cqscope load' against its private target.
load lib

setup_file() {
	rxe_up
	module_up
	cqscope watch
}

setup() {
	[[ -e $DEBUGFS ]] || module_up
	cqscope reset
}

own_load() {
	cqscope load --address "$ADDR" "$@"
}

messages_sent() {
	local counters=/sys/class/infiniband/rxe0/ports/1/hw_counters

	sleep 0.1 # sysfs keeps a reading for a few milliseconds
	cat $counters/rdma_recvs
}

@test "20,000 verified I/Os really go through the device, and both sides count them" {
	before=$(messages_sent)
	own_load --rw mix --ios 20000 --verify --connections 4 --json |
		holds '.ios == 20000 and .bytes == 20000 * 4096 and .errors + .miscompares == 0 and
			.latency_ns.count == 20000 and .iops > 0'
	(($(messages_sent) - before >= 40000))
	shows stat 'all(.iser[]; .commands == 20000 and all(.errors[]; . == 0)) and .totals.failed == 0'
	[[ $(counter initiator.commands) == 20000 ]]
	counters_balance
	shows incidents '.incidents | length == 8 and all(.kind == "teardown")'
}

@test "every size and depth moves the right bytes" {
	for shape in '512 1 200' '12k 7 200' '64k 16 100' '1M 2 12' '4k 1024 2500'; do
		read -r size depth ios <<<"$shape"
		own_load --rw mix --verify --bs "$size" --depth "$depth" --ios "$ios" --json |
			holds ".ios == $ios and .errors + .miscompares == 0"
	done
	counters_balance
}

@test "a read is a registration, an RDMA WRITE and a Send with Invalidate" {
	own_load --ios 100
	# Two probes read as well, and the kernel drains each QP with an RDMA WRITE.
	shows stat '.totals.posted | .reg_mr == 102 and .rdma_write == 104 and .send_with_inv == 102'
	cqscope reset
	own_load --ios 100 --rw write --bs 64k --local-invalidate
	shows stat '.totals.posted | .rdma_read >= 100 and .local_inv > 0 and (.send_with_inv // 0) == 0'
}

@test "the read share is obeyed, and a seed repeats a load" {
	reads() {
		cqscope reset
		own_load --rw mix --read-percent 20 --ios 1000 --seed "$1" >/dev/null
		echo $(($(counter posted.reg_mr) - 2))
	}
	first=$(reads 1)
	((first > 150 && first < 250))
	(($(reads 1) == first && $(reads 2) != first))
}

@test "IPv6 and sequential offsets work" {
	cqscope load --address "$ADDR6" --sequential --rw mix --verify --ios 300 --json |
		holds '.ios == 300 and .errors == 0'
}

@test "1 slow I/O in 500 shows in p99.9 and max, but not in p99" {
	own_load --ios 2000 --depth 1 --fault delay --fault-every 500 --delay 500ms --json |
		holds '.errors == 0 and (.latency_ns | .p99 < 250e6 and .p999 > 490e6 and .max >= 500e6)'
}

@test "an open loop keeps its rate, and charges a stall to all that were due in it" {
	own_load --rate 200 --time 2s --json | holds '.ios + (.unissued // 0) | . >= 398 and . <= 400'
	own_load --rate 200 --ios 200 --depth 1 --fault delay --fault-at 10 --delay 1s --json |
		holds '.ios == 200 and .latency_ns.p50 > 300e6'
	own_load --ios 200 --depth 1 --fault delay --fault-at 10 --delay 1s --json |
		holds '.latency_ns | .p50 < 300e6 and .max >= 1e9'
}

@test "the warm-up is not measured" {
	own_load --warmup 1s --ios 50 --json | holds '.ios == 50 and .latency_ns.count == 50'
	(($(counter initiator.commands) > 100))
}

@test "--interval streams JSON Lines, and --runs keeps each run" {
	own_load --time 2s --interval 400ms --json |
		holds 'length >= 3 and all(.latency_ns) and (.[:-1] | map(.ios) | add) <= .[-1].ios' --slurp
	own_load --ios 100 --runs 3 --json | holds '.ios == 300 and (.runs | map(.ios)) == [100, 100, 100]'
}

@test "a terminal gets a progress line, and a pipe does not" {
	script -qec "cqscope load --address $ADDR --time 1s" /dev/null | grep -q '%.*I/Os'
	[[ $(own_load --time 1s 2>&1) != *$'\r'* ]]
}

is_loading() {
	(($(counter initiator.commands) > 0))
}

@test "Ctrl-C still prints the result" {
	in_background env --default-signal cqscope load --address "$ADDR" --time 1h --json >"$BATS_TEST_TMPDIR/out"
	within 30 is_loading
	sleep 0.5
	kill -INT "$JOB"
	wait "$JOB"
	holds '.interrupted and .ios > 0 and .errors == 0' <"$BATS_TEST_TMPDIR/out"
}

@test "hints count exactly, and only while switched on" {
	site() {
		echo "[.hints[] | select(.function == \"$1\")]"
	}
	own_load --ios 100
	shows hints 'all(.hints[]; .right + .wrong == 0)'
	cqscope hints on
	own_load --ios 1000
	shows hints "$(site begin_io) | map([.right, .wrong]) == [[1000, 0]]"
	cqscope reset
	own_load --ios 1000 --fault delay --fault-every 100 --delay 1ms
	shows hints "$(site execute) | any(.right == 0 and .wrong == 1000)"
	shows hints "$(site respond) | any(.wrong == 10 and .right == 1003)"
	shows hints '.hints[0] | .wrong > 0 and .right == 0'
	grep -q ' respond unlikely right 1003 wrong 10$' "$DEBUGFS"/hints
	cqscope hints | grep -q 'never reached'
	cqscope hints off
	own_load --ios 100
	shows hints "$(site respond) | any(.wrong == 10 and .right == 1003)"
}

@test "what cannot work gets its cause and the way out" {
	fails_with 1 'no RDMA device has address 192.0.2.9.*rdma link add' cqscope load --address 192.0.2.9
	fails_with 1 'no RDMA device has address 127.0.0.1' cqscope load --address 127.0.0.1
	fails_with 1 "no RDMA device is named 'mlx5_9'.*rxe0" cqscope watch mlx5_9
	fails_with 1 'free memory.*--size' own_load --size 1T
	fails_with 1 'too few' own_load --size 8k --verify
	fails_with 1 'refused the connection.*listens' own_load --target "$IQN"
}

@test "SIGKILL ends the load, and the module can then be removed" {
	in_background cqscope load --address "$ADDR" --time 1h --connections 2
	within 30 is_loading
	kill -KILL "$JOB"
	wait "$JOB" || (($? == 137))
	shows stat '.qps == []'
	rmmod cqscope
	fails_with 1 'module.*(insmod|install)' cqscope stat
}

@test "removing the module, or the device, ends a running load with a message" {
	for removal in 'rmmod cqscope' 'rdma link delete rxe0'; do
		[[ -e $DEBUGFS ]] || module_up
		in_background cqscope load --address "$ADDR" --time 1h &>"$BATS_TEST_TMPDIR/out"
		within 30 is_loading
		within 30 eval "$removal"
		status=0
		wait "$JOB" || status=$?
		((status == 1))
		grep -E 'unloaded|load failed' "$BATS_TEST_TMPDIR/out"
	done
}
