# SPDX-License-Identifier: GPL-2.0
# 'run' on more programs, and on a newer rdma-core: exact counts, and no finding.
# bats file_tags=long
load lib
load programs

NEWER=$PWD/build/newer-verbs

setup_file() {
	rxe_up
	programs_up
}

# both PORT 'COMMAND...': for a program that is a client if it is given an address.
both() {
	pair "$1" "$2" "$2 $ADDR"
}

PERFTEST='-d rxe0 -x 1 -F -n 50 -s 1024'
PINGPONG='-d rxe0 -g 1 -n 50 -r 16'

@test "ib_write_bw through the connection manager" {
	both 18515 "ib_write_bw $PERFTEST -R"
	counts client '.posted.rdma_write == 50'
}

@test "ib_send_lat" {
	both 18515 "ib_send_lat $PERFTEST"
	counts client '.posted.send == 50 and .bytes.recv == 51200'
	counts server '.posted.send == 50 and .bytes.recv == 51200'
}

@test "ib_send_bw with an SRQ" {
	both 18515 "ib_send_bw $PERFTEST --use-srq"
	counts client '.posted.send == 50'
	counts server '.completed == 50 and .bytes.recv == 51200'
}

# With several QPs, how many it sends depends on their order.
@test "ibv_srq_pingpong" {
	both 18515 "ibv_srq_pingpong $PINGPONG -q 1"
	counts client '.posted.send == 50 and .completed == 100 and .bytes.recv == 50 * 4096'
	counts server '.posted.send == 50 and .completed == 100 and .bytes.recv == 50 * 4096'
	both 18515 "ibv_srq_pingpong $PINGPONG -q 4"
	counts client '.posted.send >= 50 and .bytes.recv >= 50 * 4096'
}

@test "ibv_ud_pingpong" {
	both 18515 "ibv_ud_pingpong $PINGPONG"
	counts client '.posted == {recv: 61, send: 50}'
	counts server '.posted == {recv: 61, send: 50}'
}

@test "fio" {
	fio='fio --name=x --ioengine=rdma --port=8998 --bs=4k --size=256k'
	pair 8998 "$fio --rw=read" "$fio --rw=write --hostname=$ADDR --verb=write"
	counts client '.posted.rdma_write == 64 and .bytes.rdma_write == 262144'
}

@test "rsockets, which connect without blocking" {
	pair 7471 "rstream -b $ADDR -C 5 -I 1 -S 100" "rstream -s $ADDR -C 5 -I 1 -S 100"
	shows 'events --no-lines saved' 'none(.events[]; .ongoing) and ([.events[] | select(.type == "established")] | length) == 2'
}

@test "programs that only try out what a device can do" {
	start probes bash -c 'ibv_devinfo -v && fi_info -p verbs && ucx_info -d'
	ends_with 0 "$JOB"
	is_healthy
}

@test "libfabric" {
	both 47592 'fi_pingpong -p verbs -e msg -d rxe0 -I 30 -S 1024'
	counts client '.posted.send == 31'
	counts server '.posted.send == 31'
}

@test "UCX" {
	pair 13337 ucx_perftest "ucx_perftest $ADDR -t put_bw -x rc_verbs -d rxe0:1 -n 30 -w 2"
	# Each flush of UCX's is a write too, from another place.
	shows "chains --no-lines $(capture_of client)" '[.chains[].count] | contains([30, 2])'
	counts client '.posted.rdma_write == 36 and .completed == 36'
}

@test "Open MPI, with a 'run' for each rank" {
	hostname localhost
	FI_OFI_RXM_USE_SRX=0 FI_VERBS_INLINE_SIZE=0 FI_UNIVERSE_SIZE=4 FI_OFI_RXM_MSG_RX_SIZE=16 \
		FI_OFI_RXM_MSG_TX_SIZE=16 mpirun --allow-run-as-root --oversubscribe -np 2 --mca plm isolated \
		--mca pml cm --mca mtl ofi --mca mtl_ofi_provider_include 'verbs;ofi_rxm' --mca btl self \
		cqscope run --strict --no-lines --save saved -- mpi_ring >job.out 2>job.err
	is_healthy
	# Each message has a header of 64 bytes, and those that MPI sends for itself have no more.
	gojq -s 'map(.stat.totals)' saved/*.json |
		holds 'length == 2 and all(.[]; balances and .bytes.send == 20 * 1024 + 64 * .posted.send) and
			.[0].bytes.send == .[1].bytes.recv and .[1].bytes.send == .[0].bytes.recv'
}

newer_or_skip() {
	[[ -x $NEWER/bin/rping ]] || skip "it needs micromamba, to fetch conda-forge's rdma-core"
}

@test "a newer rdma-core: ibv_rc_pingpong, with events and with ibv_wr_*" {
	newer_or_skip
	pair 18515 "$NEWER/bin/ibv_rc_pingpong $PINGPONG -e" "$NEWER/bin/ibv_rc_pingpong $PINGPONG -N $ADDR"
	counts client '.posted == {recv: 61, send: 50} and .completed == 100'
	counts server '.posted == {recv: 61, send: 50} and .completed == 100'
}

@test "a newer rdma-core: rping" {
	newer_or_skip
	pair 7174 "$NEWER/bin/rping -s -a $ADDR -C 10" "$NEWER/bin/rping -c -a $ADDR -C 10"
	counts server '.posted == {rdma_read: 10, rdma_write: 10, recv: 21, send: 20}'
}

@test "a newer rdma-core under Debian's ib_write_bw" {
	newer_or_skip
	both 18515 "env LD_LIBRARY_PATH=$NEWER/lib ib_write_bw $PERFTEST"
	counts client '.posted == {rdma_write: 50}'
}
