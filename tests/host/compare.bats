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

@test "the intervals and verdicts are scipy's" {
	# Debian's packages are for Debian's Python, whichever leads the PATH.
	run -0 /usr/bin/python3 "$BATS_TEST_DIRNAME/compare_scipy.py"
	same "$output" "90 intervals agree"
}

@test "--paired judges the change within each round" {
	printf '%s\n' 100 110 95 105 90 >a.txt
	printf '%s\n' 103.1 113.2 97.9 108 92.8 >b.txt
	compare a.txt b.txt
	same "${lines[-1]}" "With 95% confidence: no measurable difference."
	compare --paired a.txt b.txt
	same "${lines[-1]}" "With 95% confidence, round by round: B is higher."
	compare --paired --better lower --json a.txt - <b.txt
	gives '.paired, .verdict, .b.file' "true worse standard input"
	echo 100 >>b.txt
	refused 1 "a.txt has 5 rounds, but b.txt has 6" compare --paired a.txt b.txt
	refused 2 "only one of A and B" compare - -
}

@test "the runs of one turn are one round, so that they do not pass for more evidence" {
	for iops in 1000 1000; do result $iops 50000; done >a.json
	for iops in 1050 1010; do result $iops 50000; done >b.json
	compare --paired --json a.json b.json
	gives '.a.runs, .different' "12 false"
}

# sweep FILTER DEPTH...: IOPS grow with the depth. The filter is for each point.
sweep() {
	for depth in "${@:2}"; do result $((1000 * depth)) 50000 ".settings.depth = $depth | $1"; done |
		jq -s '{points: .}'
}

@test "two sweeps are compared point by point, in any order" {
	sweep . 1 4 16 64 >a.json
	sweep 'if .settings.depth == 4 then .runs[].iops *= 0.9 else . end' 16 4 1 >b.json
	compare --json a.json b.json
	gives '.verdict, (.points[] | .settings.depth, .different), .warnings[]' \
		"worse 1 false 4 true 16 false depth 64 is only in a.json, and is not compared"
	# Nine figures share the risk: t for 10 degrees of freedom and 1 - 0.05/9 is 3.518.
	gives '.points[0].metrics[0].high_percent * 100 | round' 145
	compare a.json b.json
	[[ $output =~ depth\ 4\ +IOPS\ +4000\ +3600\ +-10.00% && ${lines[-1]} == *"worse at 1 of 3 points." ]]
	result 16000 50000 >one.json
	compare --json one.json b.json
	gives '.points[] | .settings.depth, .different' "16 false"
	sweep . 2 8 >b.json
	refused 1 "no point in common: one has depth 1, the other depth 8" compare a.json b.json
}

@test "sweeps of single runs show each change without a verdict, until they are repeated" {
	single='. + .runs[0] | del(.runs)'
	sweep "$single" 1 4 >a.json
	sweep "$single | .iops *= 2" 1 4 >b.json
	compare a.json b.json
	[[ $output =~ \+100.00%\ +-\ +too\ few\ runs && $stderr == *"--runs 10"* ]]
	same "${lines[-1]}" "No verdict: too few runs at 2 of 2 points."
	compare --json --paired <(cat a.json a.json) <(cat b.json b.json)
	gives '.verdict, .points[].a.runs' "better 2 2"
}

fio_null() {
	fio --output-format=json --ioengine=null --size=1m "$@"
}

@test "fio's results are read one after another, past its notes, with their jobs added up" {
	for side in a b; do
		for _ in 1 2 3; do fio_null --name=$side --numjobs=2 --iodepth=4; done >$side.json
	done
	expected=$(sed '/^note:/d' a.json | jq -s 'map([.jobs[].read.iops] | add | log) | add / 3 | exp | round')
	sed -i '1i note: both iodepth >= 1 and synchronous I/O engine are selected' a.json
	compare --json a.json b.json
	gives '.a.runs, .metrics[].metric, (.metrics[0].a | round), (.warnings | length)' "3 iops p99 p999 $expected 1"
	[[ $stderr == *"passed over in a.json, first at line 1: note: both"* ]]
	jq -s 'map(.jobs[].read.iops = 500)' b.json >slow.json
	compare --json <(jq '.jobs[].read.iops = 1000' b.json) slow.json
	gives '.verdict, .metrics[0].change_percent + 0' "worse -50"
	jq '.jobs[1].error = 5' b.json >bad.json
	refused 1 "job b of result 1 in bad.json failed with error 5" compare a.json bad.json
	fio_null --name=one >one.json
	refused 1 "run fio several times" compare a.json one.json
	fio --ioengine=null --size=1m --name=text >text.txt
	refused 1 "--output-format=json" compare text.txt a.json
	result 1000 50000 >load.json
	refused 1 "load.json is from load, but b.json is from fio" compare load.json b.json
	cat b.json >>load.json
	refused 1 "results of both load and fio" compare load.json b.json
}

@test "fio's reads and writes, its jobs, and the steps of a loop over it are kept apart" {
	for bs in 4k 8k; do fio_null --bs=$bs --name=mix --rw=randrw --name=out --rw=write; done >once.json
	cat once.json once.json >a.json
	compare --json a.json a.json
	gives '.points[] | "\(.settings.job)/\(.settings.bs)"' "mix/4k out/4k mix/8k out/8k"
	gives '.points[0, 1].metrics[].metric' "iops read_p99 read_p999 write_p99 write_p999 iops p99 p999"
	same "$stderr" ""
}

@test "hyperfine's commands are compared between two files, or within one" {
	hyperfine --shell=none --runs 4 --export-json real.json true 'sleep 0' &>text.txt
	jq '.results[0].times = [2, 2.02, 1.98] | .results[1].times = [4, 4.04, 3.96]' real.json >both.json
	compare --json real.json
	gives '.a.file, .b.file, .b.runs' "true sleep 0 4"
	compare both.json
	[[ $output =~ time\ +2.00\ s\ +4.00\ s\ +\+100.00%.*worse ]]
	compare --json <(jq 'del(.results[0])' both.json) <(jq 'del(.results[1])' both.json)
	gives '.verdict, .warnings[]' better
	compare --json both.json <(jq '.results[1].exit_codes[2] = 1' both.json)
	gives '.points[].settings.command' "true sleep 0"
	[[ $stderr == *"'sleep 0' in "*" failed in 1 of its runs"* ]]
	for program in true echo; do
		hyperfine --shell=none --runs 2 -L n 1,2 --export-json $program.json "$program {n}" &>/dev/null
	done
	compare --json true.json echo.json
	gives '.points[].settings.n' "1 2"
	refused 1 "--export-json" compare text.txt both.json
}

# twice NAME: the output of perftest 4.5 on Soft-RoCE, as if the test had run two times.
twice() {
	cat "$inputs/compare/$1" "$inputs/compare/$1"
}

@test "perftest's output gives the same figures in each of its forms" {
	while read -r name expected; do
		twice "$name" >a.txt
		sed 's/$/\r/' a.txt | expand >b.txt
		compare --json a.txt b.txt
		gives '.a.runs, .b.runs, .different, (.metrics[] | .metric, (.a | round)), .warnings[]' "2 2 false $expected"
	done <<-END
		write_bw.txt bandwidth 377487
		write_bw_both.txt bandwidth 986875
		write_bw_both.out bandwidth 533750
		read_lat_histogram.txt mean 6185690 p50 5543280 p99 13519890 p999 13519890
		read_lat.out mean 6185690 p50 5543280 p99 13519890 p999 13519890
		read_lat_duration.txt mean 13817430
	END
}

@test "perftest's sizes are points, and its settings, last digit and failures count" {
	twice write_bw.txt | sed '/^ 1024 /{p; s/^ 1024/ 2048/}' >a.txt
	sed '/^ 1024/s/0.36/0.365/; /^ 2048/s/0.36/0.72/; s/4096\[B\]/1024[B]/; s/MB.sec/MiB\/sec/g' a.txt >b.txt
	head -n 5 a.txt >>b.txt
	compare --json a.txt b.txt
	gives '.points[] | .settings.bytes, .different' "1024 false 2048 true"
	[[ $stderr == *"Mtu is 4096[B] in a.txt, but 1024[B]"* && $stderr == *"1 of the 3 tests in b.txt ended"* ]]
	twice write_bw.txt >a.txt
	twice read_lat_duration.txt >b.txt
	refused 1 "no figure in common" compare a.txt b.txt
}

@test "a column gives the same result as people and spreadsheets write it" {
	printf '%s\n' 987.5 1234.5 21691.25 >a.txt
	while read -r text; do
		echo "$text"
		printf '%b' "$text" >b.txt
		compare --json a.txt b.txt
		gives '.b.runs, (.metrics[].change_percent | fabs < 1e-9), .warnings[]' "3 true"
	done <<-'END'
		\xef\xbb\xbf987.5\r\n 1234.5 \r\n\r\n21691.25
		# before\r9.875e2\r1.2345k\r21691.25\r
		```\n987.5\n1234.5\n21691.25\n```\n
		"IOPS"\n"987.5"\n"1,234.5"\n"21,691.25"\n
		iops\n987,5\n1.234,5\n21.691,25\n
		iops,\n987.5,\n,\n1234.5,\n21691.25,\n
		sep=;\nhost;iops\nnode;987,5\nnode;1234,5\nnode;21691,25\n
		day\tiops\n2026-12-01\t987.5\n2026-12-02\t1234.5\n2026-12-03\t21691.25\n
		iops,note\n987.5,"cold, first"\n1234.5,\n21691.25,warm\n
	END
	printf 'round,iops\n1,987\n2,234\n3,691\n' >table.csv
	refused 1 "line 4 of table.csv holds 2 numbers" compare table.csv table.csv
	for column in IOPS 2; do
		compare --json --column $column table.csv table.csv
		gives '.metrics[].a | round' 542
	done
	refused 1 "no column 'time'" compare --column time table.csv table.csv
	compare --json a.txt <(printf 'a,987.5\nb,1234.5\nTotal,2222\n')
	gives '.b.runs, (.warnings[] | contains("from line 3 on"))' "2 true"
	compare --json <(printf '900 us\n1.1 ms\n') <(printf '9ms\n0.011s\n')
	gives '.metrics[] | .metric, (.change_percent | round), .verdict' "time 900 worse"
	compare <(printf '1,20000\n2,20100\n') a.txt
	[[ $stderr == *"'1,20000' in "*" is taken for one number"* ]]
}

@test "what is wrong in a column is named with its line, and never left out" {
	printf '%s\n' 1 2 3 >a.txt
	while IFS='|' read -r text message; do
		printf '%b' "$text" >b.txt
		refused 1 "$message" compare a.txt b.txt
	done <<-'END'
		NaN\n5\n6\n|line 1 of b.txt holds 'NaN', which is not a number
		iops\n#DIV/0!\n5\n6\n|line 2 of b.txt holds '#DIV/0!'
		iops\nabout 4\n5\n6\n|line 2 of b.txt holds 'about 4'
		iops\n４\n5\n6\n|line 2 of b.txt holds
		4\n5\nnull\n|line 3 of b.txt holds 'null'
		host,iops\na,\nb,5\nc,6\n|line 2 of b.txt holds ''
		4\n0\n6\n|only numbers above 0
		1,234\n2,345\n|may mark thousands or decimals
		iops\n1.5\n2,5\n|not written as the numbers before it
		4 MB/s\n5 GB/s\n|in another unit
		4 MB/s\n5 MB/s\n|have different units
		iops\n|holds no number
		\n|b.txt is empty
		4\n|a single run
	END
}
