# SPDX-License-Identifier: GPL-2.0
# The events and incidents of several machines. The clock of host N is N minutes ahead of the target's.

# shellcheck source=tests/symbols/lib.bash
. tests/symbols/lib.bash

setup() {
	tests/bench/fleet/generate "$BATS_TEST_TMPDIR/fleet" --hosts 2 --qps 4
	cd "$BATS_TEST_TMPDIR" || return
}

# change NAME JQ: rewrites that machine's capture.
change() {
	jq -c "$2" "fleet/$1.json" >changed
	mv changed "fleet/$1.json"
}

# says REGEX ARGUMENT...: in the output, with each run of white space as one space.
says() {
	local said

	said=$(cqscope "${@:2}" --no-lines | tr -s ' \n' ' ')
	[[ $said =~ $1 ]] || { echo "/$1/ is not in: $said" && false; }
}

@test "events are in their true order, each with its host" {
	cqscope events fleet --json | jq -r '.events[] | select(.qpn == 101 and .host != "host2" or .type == "port_down") |
		"\(.host) \(.type) \(.time[11:23]) \(.aligned_time[11:23])"' | same 'host1 connecting 12:01:10.000 12:01:10.000
target accepting 12:00:10.001 12:01:10.001
host1 established 12:01:10.002 12:01:10.002
target established 12:00:10.002 12:01:10.002
target port_down 12:01:40.000 12:02:40.000'
	cqscope events fleet --format trace --host target --type port_down |
		jq -c '.traceEvents | [map(select(.name == "process_name").args.name), (map(select(.ph == "i").ts / 1e6 | todate))]' |
		same '[["target: mlx5_0","target: nvmet_rdma on mlx5_0"],["2026-01-05T12:02:40Z"]]'
	cqscope events fleet --json | jq -c '[.clocks[] | [.host, .aligned_to, .ahead_seconds + 0]]' |
		same '[["host1","host1",0],["host2","host1",60],["target","host1",-60]]'
	says '12:02:40.000000Z target port_down mlx5_0: port 1 went down Times are aligned to the clock of host1.*target is 1 min behind.*either order\. $' events fleet
}

@test "--since goes by the times that are shown, or back from each capture's own" {
	for since in 2026-01-05T12:02:45Z 15s; do
		cqscope incidents fleet --json --since $since | jq -c '[.incidents[].host] | unique' | same '["target"]'
	done
	cqscope events fleet --json --since 2026-01-05T12:01:10.005Z --type connecting |
		jq -c '[.events[] | .qpn] | min' | same 102
}

@test "an incident names its other end, and which came first" {
	says 'Incident 1 on host2: .* Aligned 2026-01-05T12:02:44.001000Z .*Other end incident 3 on target, nvmet_rdma on mlx5_0 QP 103: teardown, 2.00 s later' \
		incidents fleet --host host2
	says '^host1 1 2026-01-05T12:02:44.001000Z 2x .* on target \(incident 1\).* host2 1 .* target 1 .* target 3 .* on host2 \(incident 1\).* 8 incidents: 4 error, 4 teardown' \
		incidents fleet --oneline
	cqscope incidents fleet --json | jq -c '.incidents[-1] | [.host, .id, .peer_incident, (.other_end | .host, .incident, .qpn, .order)]' |
		same '["target",4,null,"host2",2,102,"earlier"]'
	change target '.incidents.incidents[].time = "2026-01-05T12:01:44.002Z" | .incidents.incidents[].age_ns = 94e9'
	says 'teardown, and the clocks cannot tell which came first' incidents fleet --host host1
	change target '.stat.qps = [.incidents.incidents[] + .stat.totals] | .incidents.incidents = []'
	says 'Other end target, nvmet_rdma on mlx5_0 QP 101: no incident is in its log, and its state is rts' incidents fleet
	says 'Other end not found in these captures' incidents fleet/host?.json
}

@test "clocks that share no connection are not compared, and each log's gaps are told" {
	jq '.host = "stranger" | .incidents.lost = 3' "$SAMPLE" >fleet/stranger.json
	change host2 '.events |= (.lost = 5 | .unseen = [{what: "listeners"}])'
	for command in events incidents 'report -o -'; do
		# shellcheck disable=SC2086
		says 'clocks cannot be compared, .*: host1 with those aligned to it, stranger\.' $command fleet
	done
	says 'no event log of stranger.* lost: 5 on host2\..* see listeners on host2' events fleet
	says 'lost: 3 on stranger' incidents fleet
	cqscope events fleet --json | jq -c '[.lost, .unseen, (.remarks | length)]' | same '[5,[{"what":"listeners","host":"host2"}],5]'
}

@test "joined JSON loses no key, and one capture is shown as ever" {
	for command in events incidents; do
		cqscope $command fleet/host1.json --json >one
		cqscope $command fleet --host host1 --json |
			jq -S "del(.clocks, .remarks, .${command}[].aligned_time, .incidents[]?.other_end, .incidents[]?.host,
				.incidents[]?.just_before[].aligned_time)" | diff - <(jq -S . one)
		cqscope $command fleet/host1.json | grep -ciE 'host1|align|clock|other end' | same 0
	done
}

@test "an earlier capture of one machine is left out, which is said" {
	jq '.time = "2026-01-05T12:01:50Z" | .incidents.incidents = []' fleet/target.json >earlier.json
	says '4 incidents.*Left out: 1 capture' incidents earlier.json fleet/target.json
}

@test "healthy machines have no incident and no finding" {
	"$BATS_TEST_DIRNAME/../bench/fleet/generate" fleet --hosts 2 --qps 4 --healthy
	says '^No incident is in the log of any' incidents fleet
	says '<section id=findings>.*<p>No failure was found.*<section id=timeline>' report fleet -o -
	refuses 2 'nothing to --follow' events fleet --follow
}
