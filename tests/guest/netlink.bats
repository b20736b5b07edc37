# SPDX-License-Identifier: GPL-2.0
# The netlink family and debugfs: who may use them, and what they make of odd input and large output.
load lib

POSTER=/sys/module/cqs_poster/parameters

setup_file() {
	rxe_up
	module_up watch=1 chain_capacity=8192
	insmod "$BUILD/cqs_poster.ko"
	# Where a user without privilege can reach them.
	cp "$BUILD"/{cqscope,nlprobe} /run
}

setup() {
	set_all $POSTER connect='0 0'
	cqscope reset
}

# shut_out WRAPPER...
shut_out() {
	local declared

	declared=$(grep -c $'^\tCQS_CMD_' kmod/uapi/cqscope.h)
	"$@" /run/nlprobe each | holds "(map(.command) | unique) == [range(1; $declared)] and all(.error == \"EPERM\")" --slurp
	fails_with 1 'not permitted' "$@" /run/nlprobe join
	fails_with 1 'needs root.*sudo' "$@" /run/cqscope stat
	for file in "$DEBUGFS"/*; do
		fails_with 1 denied "$@" cat "$file"
	done
}

@test "a user without privilege is shut out" {
	nlprobe join
	chmod 755 /sys/kernel/debug
	shut_out setpriv --reuid=65534 --regid=65534 --clear-groups
}

@test "root in a user namespace is shut out" {
	# A chroot, as in these guests, may not make one; so make it from outside, and enter it.
	shut_out setpriv --reuid=65534 --regid=65534 --clear-groups unshare --user --map-root-user
}

@test "seeded malformed requests each get an error with a message" {
	nlprobe malformed 1 3000 | holds '.sent == 3000 and .accepted == 0 and .unexplained == 0'
	shows stat '.devices[0].watched'
}

@test "5,000 chains arrive once each through a receive buffer of 4 KiB" {
	set_all $POSTER connect='1 100' post='5000 100'
	nlprobe ids chains | holds 'length == 5000 and (unique | length) == 5000' --slurp
	[[ $(grep -c '^id .* count 2 ' "$DEBUGFS"/chains) == 5000 ]]
}

@test "QPs that live through a dump appear once, while others come and go" {
	set_all $POSTER connect='200 1'
	lasting=$(nlprobe ids qps | grep .)
	in_background cqscope load --address "$ADDR" --ios 8 --connections 8 --depth 1 --size 1M --runs 1000 >/dev/null
	for _ in $(seq 10); do
		nlprobe ids qps | holds "length == (unique | length) and ([${lasting//$'\n'/,}] - .) == []" --slurp
	done
	kill "$JOB"
	wait "$JOB"
}

@test "no output holds a kernel address" {
	set_all $POSTER connect='1 4' post='2 1'
	fails_with 1 rem_access_err cqscope load --address "$ADDR" --fault bad-rkey
	{
		cat "$DEBUGFS"/*
		for command in stat chains incidents pending events hints; do
			cqscope $command
			cqscope $command --json
		done
		cqscope stat --qps
		cqscope save --no-lines -
		cqscope stat --prometheus
	} >"$BATS_TEST_TMPDIR/all"
	grep -q rem_access_err "$BATS_TEST_TMPDIR/all"
	# In hexadecimal, or as a number of either sign.
	fails_with 1 '' grep -Ei 'ffff[0-9a-f]{12}|18446[0-9]{15}|[ :]-[0-9]{8}' "$BATS_TEST_TMPDIR/all"
	nlprobe addresses
}

@test "a follower that sleeps through 10,000 incidents is told how many it missed" {
	fails_with 1 rem_access_err cqscope load --address "$ADDR" --fault bad-rkey
	follow "$BATS_TEST_TMPDIR/out"
	kill -STOP "$JOB"
	for _ in $(seq 100); do
		set_all $POSTER connect='100 1'
	done
	set_all $POSTER connect='0 0'
	kill -CONT "$JOB"
	within 60 grep -q missed "$BATS_TEST_TMPDIR/out"
	kill "$JOB"
	wait "$JOB"
	gojq -r '.missed // 1' "$BATS_TEST_TMPDIR/out" | holds 'add == 10000 and length < 10000' --slurp
	# The storm has not pushed out the error.
	grep -q 'kind error' "$DEBUGFS"/incidents
	(($(counter incidents.lost) == 10002 - 1024))
}

@test "chains keep their names after their module has gone" {
	set_all $POSTER connect='1 1' post='1 1'
	rmmod cqs_poster
	shows chains '.chains[0].frames[0] | .module == "cqs_poster" and (.function | test("^post_through"))'
	insmod "$BUILD/cqs_poster.ko"
}

@test "a socket keeps its job when the last owner of its port id finishes closing" {
	local portid=123456789 out=$BATS_TEST_TMPDIR/out first

	nr_profiles() { [[ $(grep -c cqscope/profile /sys/devices/system/cpu/hotplug/states) == "$1" ]]; }
	is_free() { ! grep -w $portid /proc/net/netlink; }

	insmod "$BUILD/cqs_linger.ko" portid=$portid
	in_background nlprobe profile $portid </dev/null
	first=$JOB
	within 30 nr_profiles 1
	within 30 is_free
	# shellcheck disable=SC2094 # the first part waits for the second to write
	{
		within 30 test -s "$out" || true
		set_all /sys/module/cqs_linger/parameters portid=0
		within 30 nr_profiles 1
		echo
	} | nlprobe profile $portid >"$out"
	wait "$first"
	rmmod cqs_linger
	diff - "$out" <<<$'start: Success\nread: Success'
	nr_profiles 0
}

@test "a device's odd name stays text in every output" {
	name=$'a"\e[2J\\<b>\nc'
	rdma dev set rxe0 name "$name"
	set_all $POSTER connect='1 1' post='1 1'
	fails_with 1 rem_access_err cqscope load --address "$ADDR" --fault bad-rkey
	for command in "watch" stat chains incidents pending events; do
		[[ $(cqscope $command) != *$'\e'* ]]
		cqscope $command --json | gojq -e . >/dev/null
	done
	cqscope watch "$name"
	cqscope stat | grep -F '\x1b[2J'
	[[ $(cat "$DEBUGFS"/*) != *$'\e'* ]]
	cqscope stat --prometheus | promtool check metrics
}

# reload_poster TIMES CHAINS: each life of the module posts once from so many chains.
reload_poster() {
	for _ in $(seq "$1"); do
		rmmod cqs_poster
		insmod "$BUILD/cqs_poster.ko"
		set_all $POSTER connect="1 $2" post="$2 1"
	done
}

# outlasts_reloads TIMES CHAINS CAPACITY: together the lives have more chains than the store holds.
# Of the first life's, only those that its logged teardown refers to are kept to the end.
outlasts_reloads() {
	local early

	rmmod cqscope
	module_up watch=1 chain_capacity="$3"
	reload_poster 1 "$2"
	early=$(cqscope chains --json --no-lines | gojq -c '.chains | map({id, frames: [.frames[] | [.function, .offset]]})')
	for times in 1 $(($1 - 2)); do
		reload_poster "$times" "$2"
		# shellcheck disable=SC2016
		shows 'chains --no-lines' '.dropped == 0 and ([.chains[].id] | length == (unique | length)) and
			(.chains | map(select(.id | IN($early[].id)) | {id, frames: [.frames[] | [.function, .offset]]}) |
			 . - $early == [] and length > 0 and (length == $chains) == ($times == 1))' \
			--argjson early "$early" --argjson times "$times" --argjson chains "$2"
	done
	shows 'chains --no-lines' "(.chains | length) + .forgotten == $1 * $2"
	cqscope chains --no-lines | grep "^$(counter store.forgotten) forgotten: "
	fails_with 1 rem_access_err cqscope load --address "$ADDR" --fault bad-rkey
	shows 'incidents --no-lines' 'all(.incidents[] | select(.kind == "error"); .cause | through("^cqs_"))'
}

@test "after a driver has been reloaded, new errors have their poster, and old ids their chain" {
	outlasts_reloads 8 16 40
}

# bats test_tags=long
@test "the same holds for 110 reloads and the store's usual size" {
	outlasts_reloads 110 50 4096
}
