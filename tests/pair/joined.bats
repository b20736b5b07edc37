# SPDX-License-Identifier: GPL-2.0
# The captures that the two guests have left in $PAIR. The target's clock is half a minute ahead.

# The initiator may have tried to connect before the target was up, which is rightly found too.
why() {
	cqscope why --json --no-lines --older-than 1min "$@" >"$BATS_TEST_TMPDIR/json" || (($? == 1))
	jq -c '[.findings[].code], .looked_at, .findings[]' "$BATS_TEST_TMPDIR/json" >&2
	jq 'del(.findings[] | select(.code | test("^(connect_|no_route)")))' "$BATS_TEST_TMPDIR/json"
}

@test "the target's capture alone says what the other would settle" {
	why "$PAIR/target/capture.json" | gojq -e '.findings | length == 1 and (.[0] | .code == "request_failed" and
		any(.evidence[]; test("a capture from 192.0.2.2 would tell whether that key")))'
}

@test "both together give the key's history, and the clocks' offset" {
	why "$PAIR"/{initiator,target}/capture.json | gojq -e '(.findings | length == 1 and .[0].code == "key_unknown") and
		any(.looked_at[]; test("is ahead by (2[5-9]|3[0-4])[.0-9]* s,"))'
}
