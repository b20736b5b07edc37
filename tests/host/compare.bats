#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# shellcheck disable=SC2154,SC2016
load scratch

# result IOPS P99 [FILTER]: as 'load --runs 6 --json' prints it, with runs that vary by 1%.
result() {
	jq -n --argjson iops "$1" --argjson tail "$2" --argjson seed $RANDOM '{
		device: "rxe0", settings: { depth: 16, seed: $seed },
		runs: [(0.99, 1, 1.01, 1.005, 0.995, 1) |
			{ iops: (. * $iops), errors: 0, latency_ns: { p99: ($tail / . | round), p999: (2 * $tail) } }]
	} | '"${3:-.}"
}

compare() {
	run -0 --separate-stderr cqscope compare "$@"
}

@test "a change within the noise is no measurable difference" {
	result 1000 50000 >a.json
	result 1004 50100 >b.json
	compare a.json b.json
	same "${lines[-1]}:$stderr" "With 95% confidence: no measurable difference.:"
}

@test "a real change is given with its interval and its direction" {
	result 1000 50000 >a.json
	result 1050 50000 >b.json
	compare --json a.json b.json
	gives '.verdict, .different, .metrics[].different' "better true true false false"
	# The logarithms deviate by 0.007071; t for 10 degrees of freedom and 1 - 0.05/3 is 2.870.
	gives '.metrics[0] | .change_percent, .low_percent, .high_percent | . * 100 | round' "500 378 624"
	compare b.json a.json
	[[ $output =~ IOPS\ +1050\ +1000\ +-4.76%.*worse && ${lines[-1]} == *"B is worse." ]]
	result 1050 60000 >b.json
	compare --json --confidence 99% a.json b.json
	gives '.confidence, .verdict, .metrics[].verdict' "0.99 mixed better worse worse"
}

@test "tails that lie in neighbouring buckets of the histogram are no difference" {
	result 1000 33280 >a.json
	result 1000 34304 >b.json
	compare --json a.json b.json
	gives .different false
}

@test "settings that differ get a warning, but seeds do not" {
	result 1000 50000 >a.json
	result 1000 50000 '.settings += { depth: 32, rate: 5 } | .device = "mlx5_0"' >b.json
	compare --json a.json b.json
	gives '.warnings | length' 3
	[[ $stderr == *"depth is 16 in a.json, but 32 in b.json"* && $stderr == *"rate is not set"* ]]
	[[ $stderr == *mlx5_0* && $stderr != *seed* ]]
}

@test "results that are appended, among interval lines, or saved on Windows are all read" {
	result 1000 50000 | sed '1s/^/\xef\xbb\xbf/; s/$/\r/' >a.json
	{
		echo '{"elapsed": 1.0, "iops": 5}'
		result 1000 50000 '. + .runs[0] | del(.runs)' | jq -c .
		result 1000 50000
		result 1000 50000 '.interrupted = true'
	} >b.json
	compare --json a.json b.json
	gives '.a.runs, .b.runs, .different, .warnings[]' "6 12 false an interrupted run in b.json is left out"
}

@test "what cannot be judged is refused with its cause" {
	result 1000 50000 >a.json
	for case in 'a single run:.runs |= .[:1]' 'a single run:. + .runs[0] | del(.runs)' 'no run:.runs = []' \
		'run 3 in b.json had errors:.runs[2].errors = 1' 'no "p99":del(.runs[1].latency_ns)' \
		'no "iops":.runs[0].iops = "many"' "not a load's result:[1, 2]"; do
		result 1000 50000 "${case#*:}" >b.json
		refused 1 "${case%%:*}" compare a.json b.json
	done
	head -n 5 a.json >b.json
	refused 1 "b.json is not valid JSON: line 6" compare a.json b.json
	refused 1 "missing.json cannot be read" compare missing.json a.json
	refused 2 "give 50 to 99.9" compare --confidence 100 a.json a.json
	refused 2 "give two files" compare a.json
}
