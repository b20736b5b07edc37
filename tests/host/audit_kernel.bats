#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# shellcheck disable=SC2154,SC2016
# Audits of modules, as Debian 12's gcc builds them. Sites are known by their text, not their line.
load scratch

# verdict FUNCTION TEXT: what becomes of the code without the hint there that holds TEXT.
verdict() {
	jq -r --arg in "$1" --arg text "$2" '.sites[] | select(.function == $in and (.text | contains($text))) |
		if .changes_code | not then "same"
		elif (.functions | length > 0) and all(.functions[]; .old_bytes == .new_bytes) then "same size"
		else "other size" end' <<<"$output"
}

@test "a module's idle, working and uncompiled hints are told apart, and its tree is not touched" {
	cp "$inputs/audit/driver.c" .
	echo 'obj-m := driver.o' >Kbuild
	for kernel in 6.1 6.12; do
		make -s -C "$("$top/tests/vm/kernel" $kernel)/build" M="$PWD" driver.o 2>/dev/null
		before=$(snapshot .)
		run -0 --separate-stderr cqscope audit --json driver.c
		gives '.sites[] | select(.compiled | not).function' configured_out
		gives '.sites[] | select(.compiled and (.changes_code | not)).function' \
			"calls_cold with_the_guess constant split"
		gives '.sites[] | select(.changes_code) | .function, .functions[].function' \
			"against_the_guess against_the_guess"
		same "$(snapshot .)" "$before"
	done
}

@test "stock ib_isert.c" {
	"$top/tests/audit/isert" .
	grep -q 'unlikely(.*dlength' ib_isert.c || skip "this 6.1 lacks newer checks: apt has no source of security updates"
	run -0 --separate-stderr cqscope audit --json ib_isert.c
	same "$(verdict isert_recv_done 'wc->byte_len')" same
	same "$(verdict isert_login_send_done 'wc->status')" same
	same "$(verdict isert_check_login_req dlength)" "same size"
	same "$(verdict isert_login_recv_done 'wc->byte_len')" "same size"
	for handler in recv login_recv rdma_write rdma_read send; do
		same "$handler: $(verdict "isert_${handler}_done" 'wc->status')" "$handler: other size"
	done
}

# bats test_tags=long
@test "hints added to ib_isert.c change nothing at its posts, and most of its DMA mappings" {
	"$top/tests/audit/isert" .
	sed -i -E -e '/ret = ib_post_(send|recv)\(/ { n; s/if \(ret\)/if (ADDED(ret != 0))/ }' \
		-e '/ret = ib_dma_mapping_error\(/ { n; s/if \(ret\)/if (ADDED(ret))/ }' \
		-e 's/if \((ib_dma_mapping_error\(.*\))\)/if (ADDED(\1))/' ib_isert.c
	mapfile -t chosen < <(grep -n ADDED ib_isert.c | sed 's/:.*//; s/^/--line=/')
	sed -i 's/ADDED/unlikely/' ib_isert.c
	run -0 --separate-stderr cqscope audit --json "${chosen[@]}" ib_isert.c
	gives '[.sites[] | select(.text | contains("!= 0"))] | length >= 5, any(.changes_code)' "true false"
	gives '[.sites[] | select(.text | contains("!= 0") | not)] |
		length >= 5, (map(select(.changes_code)) | length) * 2 > length' "true true"
}
