# SPDX-License-Identifier: GPL-2.0
load ../guest/lib

setup_file() {
	nic_up "$FAR_ADDR"
	module_up watch=1
}

# The other guest may still be starting.
is_served() {
	cqscope load --address "$ADDR" --target "$IQN" --ios 1
}

@test "a verified load passes between two machines" {
	within 120 is_served
	cqscope load --address "$ADDR" --target "$IQN" --rw mix --verify --overwrite --size 2M --bs 16k \
		--ios 2000 --json | holds '.ios == 2000 and .errors + .miscompares == 0'
	shows stat '.iser.target.commands == 0'
	shows incidents ".incidents | length >= 2 and .[-1].connection.remote_address == \"$ADDR\""
	counters_balance
}

@test "the stock initiator verifies its data on the other machine" {
	iser_login
	run_fio randwrite --bs=12k --size=1M --verify=crc32c --verify_fatal=1
	iser_logout
}

@test "a load that gives out a wrong key fails" {
	fails_with 1 . cqscope load --address "$ADDR" --target "$IQN" --fault bad-rkey
	cqscope save --no-lines /run/out/capture.json
}
