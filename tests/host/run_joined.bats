# SPDX-License-Identifier: GPL-2.0
# shellcheck disable=SC2016 # the variables are jq's
# How the records of several processes are joined: from captures, and from a folder in shared memory.
load run

# A capture of a program that failed, as ./one.json.
failed() {
	record key unknown
	mv saved/*.json one.json
}

# variant NAME FILTER
variant() {
	gojq -c "$2" one.json >"$1.json"
}

# As the same program would have recorded it as process $pid.
AS_PID='.stat.processes[0].id as $old | walk(if type == "object" then
	with_entries(if .key == "pid" or .key == "process" then .value = $pid
		elif (.key | IN("id", "serial", "series", "send_cq", "recv_cq")) and (.value | type) == "number" then
			.value |= (if . == $old then $pid
				elif . >= $old * 100000000 then . + ($pid - $old) * 100000000
				else . + ($pid - $old) * 1000000 end)
		else . end) else . end)'

count_is() {
	answer why "${@:3}" | holds "(.findings | length) == 1 and .findings[0].count == $1 and (.findings[0].details.hosts | length) == $2"
}

@test "processes of one boot are one machine, and those of another boot or host are not" {
	failed
	variant same "7 as \$pid | $AS_PID"
	variant rebooted "7 as \$pid | $AS_PID | .boot_id = \"other\""
	variant elsewhere '.host = "elsewhere"'
	count_is 2 1 one.json same.json
	count_is 2 2 one.json rebooted.json
	count_is 2 2 one.json elsewhere.json
}

@test "a process that is in two captures counts once, and another with its pid is kept apart" {
	failed
	variant namesake '.stat.processes[0].started = "2001-01-01T00:00:00.000000Z"'
	count_is 1 1 one.json one.json
	count_is 2 2 one.json namesake.json
}

# live FILE COMMAND...: with that capture in the folder of a 'run'.
live() {
	mkdir -p "$CQSCOPE_SHM_DIR/cqscope.abcdef"
	cp "$1" "$CQSCOPE_SHM_DIR/cqscope.abcdef/ended-0.capture"
	flock "$CQSCOPE_SHM_DIR/cqscope.abcdef" cqscope "${@:2}" --json
}

@test "a capture in shared memory cannot pass for the kernel's records" {
	failed
	live one.json incidents | holds '.incidents | length > 0'
	variant forged '.incidents.incidents[] |= (del(.pid) | .owner = "nvme_rdma") |
		.stat.accounts[].owner = "nvme_rdma" | .stat.devices[].watched = true'
	live forged.json incidents | holds '.incidents == []'
	live forged.json stat | holds '.owners == [] and none(.devices[]; .watched) and (.processes | length) == 1'
}
