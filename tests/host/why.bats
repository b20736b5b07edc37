# SPDX-License-Identifier: GPL-2.0
# 'why' on captures.

V1=tests/inputs/captures/version1.json

@test "a capture of the first release gives its two causes, and says what it lacks" {
	run cqscope why --no-lines $V1
	echo "$output"
	((status == 1))
	[[ $output == FAILURE*rem_access_err*FAILURE*'no receive'*'Could not see:'*'older cqscope'* ]]
}

@test "the JSON has the keys of the contract, and all that the text shows" {
	cqscope why --no-lines --json $V1 >"$BATS_TEST_TMPDIR/json" || (($? == 1))
	cqscope why --no-lines $V1 >"$BATS_TEST_TMPDIR/text" || (($? == 1))
	gojq -e '.findings | length == 2 and all(keys - ["truncated"] == ["advice", "code", "count", "details", "device",
		"evidence", "frames", "host", "owner", "qpn", "severity", "summary", "time"])' "$BATS_TEST_TMPDIR/json"
	jq -r '.findings[] | .summary, .evidence[], .details.then.text // empty,
		(.details.parties[] | .role, .frames[].function)' "$BATS_TEST_TMPDIR/json" >"$BATS_TEST_TMPDIR/lines"
	(($(wc -l <"$BATS_TEST_TMPDIR/lines") > 10))
	while read -r line; do
		grep -qF -- "$line" "$BATS_TEST_TMPDIR/text"
	done <"$BATS_TEST_TMPDIR/lines"
}

@test "--older-than sets what is stuck" {
	cqscope why --json --older-than 1min $V1 | gojq -e '[.findings[].code] == ["request_failed"]'
}

@test "a folder is read like its captures, packed or not, and other files are left alone" {
	folder="$BATS_TEST_TMPDIR/night run"
	mkdir "$folder"
	gzip <$V1 >"$folder/one.json.gz"
	cp $V1 "$folder/TWO.JSON"
	touch "$folder"/{notes.txt,.hidden.json,one.json~}
	cqscope why --json "$folder/" | gojq -e '.findings[0] | .count == 2 and (.details.hosts | length == 2)'
}

@test "what cannot be read exits 2, and names the file" {
	mkdir "$BATS_TEST_TMPDIR/empty"
	run cqscope why "$BATS_TEST_TMPDIR/empty"
	((status == 2))
	[[ $output == *'holds no capture'* ]]
	head -c 5000 $V1 >"$BATS_TEST_TMPDIR/cut.json"
	run cqscope why $V1 "$BATS_TEST_TMPDIR/cut.json"
	((status == 2))
	[[ $output == *cut.json* && $output != *FAILURE* ]]
}

@test "the manual lists every code" {
	codes=$(sed -n 's/^\tX([A-Z_]*, "\(.*\)").*/\1/p' user/model/finding.h)
	(($(wc -w <<<"$codes") >= 24))
	for code in $codes; do
		grep -qF "\`$code\`" Documentation/reference.md
	done
}

@test "--strict and --save are refused where they mean nothing" {
	run cqscope watch --strict
	((status == 2))
	run cqscope watch --save "$BATS_TEST_TMPDIR" -- true
	((status == 2))
	[[ $output == *'goes with no command'* ]]
}
