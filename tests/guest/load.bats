# SPDX-License-Identifier: GPL-2.0
# 'cqscope load' against its private target.
load lib

PARAMETERS=/sys/module/cqscope/parameters

setup_file() {
	rxe_up
	module_up
	cqscope watch
}

setup() {
	[[ -e $DEBUGFS ]] || module_up
	cqscope reset
	set_all "$PARAMETERS" memory_budget_mb=0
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
	# Two probes read as well. The marker that drains each QP is an RDMA WRITE, and is counted apart.
	shows stat '.totals.posted | .reg_mr == 102 and .rdma_write == 102 and .drain_sq == 2 and .send_with_inv == 102'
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

@test "an open loop that cannot keep up still measures after its warm-up, and says how far behind it is" {
	own_load --rate 50M --warmup 500ms --time 2s --json |
		holds '.ios > 0 and .unissued > 95e6 and .unissued < 100e6 and .behind_ns > 1.9e9'
	own_load --rate 50M --time 2s | grep '^Behind .* of 50000000 IOPS reached'
	own_load --rate 2 --time 1s --json | holds '.ios <= 2 and .iops <= 2 and .depth_limit == "rate"'
	fails_with 1 'no I/O began' own_load --rate 1 --warmup 100ms --time 100ms
}

@test "a result has reads and writes apart, the least and the mean latency, and the CPU time" {
	own_load --rw mix --read-percent 80 --ios 500 --depth 8 --json | holds '
		.read.ios + .write.ios == 500 and .read.ios > 2 * .write.ios and .write.ios > 0 and
		all(., .read, .write; .latency_ns | .min > 0 and .min <= .p50 and .min < .mean and .mean < .max) and
		.latency_ns.min == ([.read, .write | .latency_ns.min] | min) and
		.depth_reached == 8 and .depth_limit == null and
		(.cpu_ns_per_io * .iops / 1e9 | . > 0.3 and . < 4)'
}

@test "a sweep runs every combination, as JSON, CSV and a table" {
	own_load --bs 8k,4k --depth 4,1,4 --connections 1,2 --ios 40 --json | holds '
		[.points[].settings | [.bs / 1024, .connections, .depth]] ==
			[[4,1,1], [4,1,4], [4,2,1], [4,2,4], [8,1,1], [8,1,4], [8,2,1], [8,2,4]] and
		all(.points[]; .ios == 40 and .bytes == 40 * .settings.bs and .depth_reached == .settings.depth)'
	[[ $(own_load --bs 65,536 --depth 1,2 --ios 9 --csv | cut -d, -f1,3,6 | xargs) == \
		'bs,depth,ios 65536,1,9 65536,2,9' ]]
	# Each I/O is held for the same time, so the depth is the throughput until there are no more I/Os.
	own_load --depth 1,4,8 --ios 4 --fault delay --fault-every 1 --delay 500ms | tee /dev/stderr |
		grep -E '^4 KiB +1 +\(4\) 8 '
}

@test "a sweep that fails keeps the points before it" {
	set_all "$PARAMETERS" memory_budget_mb=40
	status=0
	own_load --bs 1M --depth 1,64,128 --ios 4 --json >"$BATS_TEST_TMPDIR/out" || status=$?
	((status == 1))
	holds '(.points | map(.ios)) == [4] and (.failure | test("point 2 of 3.*budget"))' <"$BATS_TEST_TMPDIR/out"
}

@test "loads that start at once share one budget, and a refusal names the holder" {
	set_all "$PARAMETERS" memory_budget_mb=100
	for i in 1 2 3; do
		in_background cqscope load --address "$ADDR" --bs 512k --depth 32 --connections 3 --rate 5 \
			--time 1h &>"$BATS_TEST_TMPDIR/out$i"
		loads+=("$JOB")
	done
	within 60 eval "((\$(cat $BATS_TEST_TMPDIR/out? | grep -c 'budget for all jobs is 100 MiB') == 2))"
	holder=$(grep -ohm 1 'load (pid [0-9]*) holds' "$BATS_TEST_TMPDIR"/out? | tr -dc '0-9\n' | uniq)
	[[ " ${loads[*]} " == *" $holder "* ]]
	kill "$holder"
	wait "$holder"
	own_load --bs 512k --depth 32 --connections 3 --ios 3
}

@test "the warm-up is not measured" {
	own_load --warmup 3s --ios 50 --json | holds '.ios == 50 and .latency_ns.count == 50'
	(($(counter initiator.commands) > 100))
}

@test "--interval streams JSON Lines, and --runs keeps each run" {
	own_load --time 5s --interval 400ms --json |
		holds 'length >= 3 and all(.latency_ns) and (.[:-1] | map(.ios) | add) <= .[-1].ios' --slurp
	own_load --ios 100 --runs 3 --json | holds '.ios == 300 and (.runs | map(.ios)) == [100, 100, 100]'
}

@test "a terminal gets a progress line at most once a second, and a pipe does not" {
	began=$SECONDS
	text=$(script -qec "cqscope load --address $ADDR --depth 1,2 --time 1500ms" /dev/null)
	[[ $text == *' of 2 ('*%*I/Os* ]]
	(($(grep -o ' of 2 (' <<<"$text" | wc -l) <= SECONDS - began + 1))
	[[ $(own_load --time 1s 2>&1) != *$'\r'* ]]
}

is_loading() {
	(($(counter initiator.commands) > 0))
}

@test "without an address it takes the only device's" {
	ip link add plain0 up type dummy
	ip address add 198.51.100.1/24 dev plain0
	cqscope load --ios 10 --json | holds ".device == \"rxe0\" and .settings.address == \"$ADDR\""
	ip link delete plain0
	shows events '.events != [] and none(.events[]; .text | test("198.51.100.1|bind"))'
	fails_with 1 "no RDMA device is named 'mlx5_9'.*rxe0" cqscope load --device mlx5_9
	fails_with 1 'no RDMA device has the source address' own_load --source 192.0.2.9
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

no_device_is_left() {
	[[ ! $(ls /sys/class/infiniband) && $(ls /sys/class/net) != *cqs* ]]
}

@test "without a device it points to --soft, whose device is gone however the load ends" {
	[[ ! -e /sys/class/infiniband/rxe0 ]] || rdma link delete rxe0
	cqscope watch
	fails_with 1 'there is no RDMA device.*load --soft' cqscope load
	cqscope load --soft --rw mix --verify --ios 100 --json | holds '.ios == 100 and .settings.soft'
	no_device_is_left
	for signal in INT KILL; do
		cqscope reset
		in_background env --default-signal cqscope load --soft --time 1h
		within 30 is_loading
		kill -$signal "$JOB"
		wait "$JOB" || [[ $signal == KILL ]]
		[[ $signal == INT ]] || within 30 no_device_is_left
		no_device_is_left
	done
}

@test "--soft unloads the modules that it loaded, but not from under another's device" {
	rmmod rdma_rxe tun
	cqscope load --soft --ios 10
	[[ ! -e /sys/module/rdma_rxe && ! -e /sys/module/tun ]]

	cqscope reset
	in_background env --default-signal cqscope load --soft --time 1h
	within 30 is_loading
	rdma link add other type rxe netdev net0
	kill -INT "$JOB"
	wait "$JOB"
	rdma link delete other

	cqscope load --soft --ios 10
	[[ -e /sys/module/rdma_rxe ]]
}

@test "of two devices it lists both, and runs on the one that is chosen" {
	ip link delete net0
	within 30 no_device_is_left
	wire_up
	fails_with 2 "--device rxe0 .*$ADDR.*--device rxe1 .*$FAR_ADDR" cqscope load
	own_load --ios 50 --json | holds '.ios == 50 and .device == "rxe0"'
	cqscope load --device rxe1 --ios 50 --json | holds '.ios == 50 and .device == "rxe1"'
	own_load --device rxe1 --rw write --ios 50 --json |
		holds ".ios == 50 and .device == \"rxe1\" and .settings.source == \"$FAR_ADDR\""
	fails_with 1 'belongs to rxe1, not to rxe0' own_load --source "$FAR_ADDR" --device rxe0
}

has_ended() {
	[[ ! -e /proc/$1/fd/0 && $(cut -d' ' -f3 "/proc/$1/stat" 2>/dev/null) != [DRS] ]]
}

@test "a driver that does not drain keeps neither a killed load nor the next one, and is named" {
	in_background cqscope load --address "$ADDR" --rate 1 --time 1h
	within 30 is_loading
	spoil cqscope hold_drains=1
	kill -KILL "$JOB"
	within 30 has_ended "$JOB"
	fails_with 1 'I/Os  *10 in.*rxe0 has not closed a connection' own_load --ios 10 --timeout 10s
	shows stat '.qps | length >= 2'
	spoil cqscope hold_drains=0
	within 30 shows stat '.qps == []'
}
