# SPDX-License-Identifier: GPL-2.0
# The records of 'cqscope run' while its program hangs, and after it has died.

# shellcheck source=tests/host/run.bash
. tests/host/run.bash

STUCK='.pending | map([.owner, .opcode, .count]) == [["scenes", "rdma_write", 3]] and
	any(.[0].frames[]; .function == "post_stuck_writes")'

has_all_of_stuck() {
	counts 'send: 10, recv: 10, rdma_write: 3' completed=20 pending=3
	shows pending "$STUCK"
}

# The process of this test's 'run' that holds its folder open.
recorder() {
	find /proc/[0-9]*/fd -lname "$CQSCOPE_SHM_DIR/cqscope.??????" 2>/dev/null | cut -d / -f 3 | grep -vxm 1 "$RUN"
}

is_gone() {
	[[ ! -e /proc/$1/exe ]]
}

@test "a program that crashes, is killed or exits leaves all its records" {
	ends 139 -- "$SCENES" stuck crash
	has_all_of_stuck
	ends 137 -- "$SCENES" stuck kill
	has_all_of_stuck
	ends 3 -- "$SCENES" stuck 3
	has_all_of_stuck
}

@test "a capture is named by host and process" {
	start stuck hang
	kill -KILL "$PROGRAM"
	run_ends 137
	[[ $(ls saved) == "$(hostname)"*"$PROGRAM"* ]]
}

@test "each command shows a program that hangs" {
	start stuck hang
	answer stat | holds '.totals | .posted.send == 10 and .pending == 3'
	answer pending | holds "$STUCK"
	answer chains | holds '[.chains[].count] | add == 23'
	answer events | holds 'any(.events[]; .owner == "scenes" and .qpn == 17)'
	answer incidents | holds '.incidents == []'
	answer why --older-than 1ms | holds '.findings | length == 1 and any(.[0].frames[]; .function == "post_stuck_writes")'
	cqscope save live.json
	answer pending live.json | holds "$STUCK"
	kill -TERM "$RUN"
	run_ends 143
	has_all_of_stuck
	is_tidy
}

@test "a program that arms its CQ too late is told so" {
	start unpolled armed
	answer why --older-than 400ms | holds '.findings | map([.code, .severity]) == [["cq_not_polled", "failure"]] and
		any(.[0].evidence[]; test("armed too late"))'
}

@test "a program that never arms its CQ may poll when it likes" {
	start unpolled
	answer why --older-than 400ms | holds '.findings == []'
	answer pending | holds '.pending | map([.opcode, .idle, .unpolled]) == [["send", true, true]]'
}

@test "a command that a hung program has not answered" {
	start nvme hang
	answer why --older-than 1ms | holds 'all(.findings[]; .code == "command_unanswered") and any(.findings[]; .qpn == 17)'
}

@test "a program that has closed every descriptor is still known to run" {
	start descriptors hang
	answer stat | holds '.totals.posted.send == 55'
}

@test "only its user can read a program's records, whatever the umask" {
	umask 0
	start stuck hang
	same "$(find "$CQSCOPE_SHM_DIR" -mindepth 1 -printf '%y %m\n' | sort -u)" $'d 700\nf 600'
}

@test "when 'run' is killed, its program ends, and is still told of and saved" {
	start stuck hang
	kill -KILL "$RUN"
	run_ends 137
	soon is_gone "$PROGRAM"
	soon is_tidy
	has_all_of_stuck
	soon has Saved said
}

@test "if the recorder is killed too, the next 'run' removes what is left" {
	start stuck hang
	kill -KILL "$(recorder)"
	kill -KILL "$RUN"
	run_ends 137
	soon is_gone "$PROGRAM"
	[[ $(ls "$CQSCOPE_SHM_DIR") ]]
	# A process that is dying can still hold its lock.
	find "$CQSCOPE_SHM_DIR" -mindepth 1 -exec flock -w 30 {} true \;
	record sends
}

@test "records that are cut short or overwritten are told of, and the program's status stands" {
	for damage in 'truncate -s 6M' 'truncate -s 0' 'shred -n 1 -s 4K'; do
		start stuck hang
		kill -STOP "$PROGRAM"
		$damage "$CQSCOPE_SHM_DIR"/*/"$PROGRAM".*
		answer why | holds ".findings == [] and any(.unseen[]; contains(\"$PROGRAM\"))"
		kill -KILL "$PROGRAM"
		run_ends 137
		has 'Could not see' said
		is_tidy
	done
}

@test "a program is read while it makes and destroys QPs, and killed at any point of that" {
	for _ in 1 2; do
		start busy
		for command in stat pending why; do answer $command | holds '(.findings // []) == []'; done
		kill -KILL "$PROGRAM"
		run_ends 137
		shows stat '.totals | .posted.send > 0 and .failed + .flushed + .untracked == 0'
		is_tidy
	done
}

@test "QPs beyond --memory are counted and told of" {
	ends 0 --memory 8M -- "$SCENES" many 200 1024
	shows stat '.missed > 0 and .totals.posted.send > 0 and (.qps | length) + .missed == 400'
	has --memory said
	ends 1 --strict --memory 8M -- "$SCENES" many 200 1024
}

@test "the memory of destroyed QPs is used again" {
	ends 0 --strict --memory 8M -- "$SCENES" many 2000 1024 churn
	counts 'send: 2000, recv: 2000' completed=4000
}

@test "--strict fails for a failure, and keeps a program's own status" {
	ends 0 --strict -- "$SCENES" sends
	ends 1 --strict -- "$SCENES" key unknown
	ends 3 --strict -- "$SCENES" stuck 3
}

@test "a healthy program may close more QPs than there are records of teardowns" {
	ends 0 --strict -- "$SCENES" many 2500 4 churn
	lacks lost said
}

# bats test_tags=long
@test "ten thousand QPs" {
	ends 0 --strict --memory 512M -- "$SCENES" many 5000
	counts 'send: 5000, recv: 5000' completed=10000
}

# bats test_tags=long
@test "more children than are kept whole, in 500 MB" {
	ulimit -d 500000
	LIMIT=600 ends 0 --strict -- "$SCENES" fork own 1100
	same "$(find saved -type f | wc -l)" 1101
	has '1,?101 processes used verbs' said
	has 'Of 77 later processes, only the counts' said
}
