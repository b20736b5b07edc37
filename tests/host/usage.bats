# SPDX-License-Identifier: GPL-2.0
# Bad usage is refused before the module is needed.

# refused REGEX ARGUMENT...
refused() {
	run cqscope "${@:2}"
	echo "$output"
	((status == 2)) && [[ $output =~ $1 ]]
}

@test "every command has help with an example, and takes --json" {
	commands=$(cqscope --help | awk '/^  [a-z]/ { print $1 }')
	(($(wc -w <<<"$commands") >= 18))
	for command in $commands; do
		help=$(cqscope "$command" --help)
		[[ $help == *Example*"cqscope $command"* && $help == *--json* ]]
	done
}

@test "help groups the commands by task, with why first" {
	run cqscope --help
	[[ $output == *$'\n\nFind the cause of a failure:\n  why '*$'\n\nRecord:\n  '* ]]
	[[ $(awk '/^  [a-z]/ { print $1; exit }' <<<"$output") == why ]]
}

@test "unknown commands and options exit 2" {
	refused "no command 'sta'.*--help" sta
	refused 'unrecognized option' stat --bogus
	refused Usage
}

@test "absurd sizes and depths get their range" {
	load=(load --address 192.0.2.1)
	refused '--bs 1G is out of range.*512 B to 1 MiB' "${load[@]}" --bs 1G
	refused 'multiple of 512' "${load[@]}" --bs 1000
	refused '--depth 0 is out of range.*1 to 4096' "${load[@]}" --depth 0
	refused 'out of range' "${load[@]}" --depth 99999999999999999999999
	refused "cannot be '-1'" "${load[@]}" --ios -1
	refused 'lower it to 1 GiB' "${load[@]}" --bs 1M --depth 4096
	refused "cannot be 'fast'.*500ms" "${load[@]}" --time fast
}

@test "a sweep is refused before its first load if any value is wrong" {
	refused '--depth 0 is out of range' load --depth 1,0,4
	refused '--bs 1000 is not whole sectors' load --bs 4k,1000
	refused "--connections cannot be ''" load --connections 1,,2
	refused 'too many values.*16' load --depth "$(seq -s, 17)"
	refused 'is up to 4 GiB' load --bs 4k,1M --depth 4096,1
}

@test "options that contradict each other are named" {
	load=(load --address 192.0.2.1)
	refused 'address is missing' load --target iqn.2026-12.com.example:disk
	refused 'soft makes a device of its own' "${load[@]}" --soft
	refused 'different families' "${load[@]}" --source 2001:db8::1
	refused 'takes no port' load --source 192.0.2.1:5
	refused 'csv and --json' load --csv --json
	refused 'interval cannot go with a sweep' load --depth 1,2 --interval 1
	refused 'give one of them' "${load[@]}" --ios 1 --time 1
	refused 'add --overwrite' "${load[@]}" --target iqn.2026-12.com.example:disk --rw write
	refused 'no fault is named' "${load[@]}" --fault-at 5
	refused 'before its fault' "${load[@]}" --fault delay --fault-at 5 --ios 4
	refused 'both --address and --target' serve --address 192.0.2.1
	refused 'command is missing' watch --fail-on-error
}

@test "--fault help lists the ten faults" {
	[[ $(cqscope load --fault help | awk '{ printf "%s ", $1 }') == \
		'bad-rkey bad-lkey no-recv short-pdu bad-opcode overlong-send corrupt-data drop-response delay disconnect ' ]]
	[[ $(cqscope serve --fault help) == "$(cqscope load --fault help)" ]]
}

@test "control characters in an argument are not echoed" {
	refused 'x1b' load --address $'\e[2J'
	[[ $output != *$'\e'* ]]
}
