# SPDX-License-Identifier: GPL-2.0
# What the releases promised, as far as it takes the module. tests/host/release.bats has the rest.
load lib
load ../release/lib

setup_file() {
	rxe_up
	module_up watch=1
	srp_up
	export DISK
}

gets_its_names() {
	with_release "$1" tests/release/names >"/run/out/$1.names"
	keeps "tests/inputs/release/$1.names" "/run/out/$1.names"
}

counts_blames_and_saves() {
	cqscope watch
	cqscope reset
	cqscope load --address "$ADDR" --size 1M --ios 50 --rw mix --verify --json | holds '.ios == 50 and .errors == 0'
	shows stat 'owner("cqscope") | .posted.send >= 50 and .latency_ns.count > 0 and .failed == 0'
	counters_balance
	fails_with 1 rem_access_err cqscope watch --fail-on-error -- sh -c "cqscope load --address $ADDR --fault bad-rkey || true"
	one_by_one read 4k 5
	shows pending 'any(.pending[]; .owner == "ib_srp" and .idle) and .no_receives == []'
	cqscope save --no-lines /run/capture
	for command in cqscope "$BUILD/cqscope"; do
		$command incidents --from /run/capture --json | holds '[.incidents[].cause | values] |
			all(.status == "rem_access_err" and .opcode == "rdma_write" and through("^cqs_"))'
	done
}

@test "every released JSON key, metric, parameter and debugfs name is still there" {
	tests/release/names >/run/out/today.names
	keeps <(cat tests/inputs/release/*.names) /run/out/today.names
}

@test "the last released command gets all of its names from today's module" {
	needs_release
	gets_its_names "${RELEASES[-1]}"
}

# bats test_tags=long
@test "so do the earlier ones" {
	needs_release
	for release in "${RELEASES[@]::${#RELEASES[@]}-1}"; do gets_its_names "$release"; done
}

@test "each released command counts, blames and saves correctly" {
	needs_release
	for release in "${RELEASES[@]}"; do with_release "$release" counts_blames_and_saves; done
}
