# SPDX-License-Identifier: GPL-2.0
# shellcheck disable=SC2016 # the backquotes are Markdown's
# The manual keeps up with the tree.

# each COUNT COMMAND...: stdin has at least so many lines, and the command succeeds for each.
each() {
	local line lines status=0

	mapfile -t lines
	((${#lines[@]} >= $1)) || { echo "only ${#lines[@]} lines" && return 1; }
	for line in "${lines[@]}"; do
		"${@:2}" "$line" || { echo "not so for: $line" && status=1; }
	done
	return $status
}

# holds_text FILE... TEXT
holds_text() {
	grep -qF -e "${*: -1}" "${@:1:$#-1}"
}

@test "the architecture page lists every folder" {
	find .ci Documentation kmod tests user -type f -printf '`%h/`\n' | sort -u |
		each 50 holds_text Documentation/architecture.md
}

@test "each file and folder that the developers' pages name exists" {
	grep -ohP '`\K(kmod|user|tests)/[\w./-]+' Documentation/{architecture,contributing}.md | each 80 test -e
}

@test "the README links to every page, and every link leads to a file" {
	printf '(%s)\n' Documentation/*.md | each 10 holds_text README.md
	grep -oP '\]\(\K(?!https?:)[^)#]+' README.md Documentation/*.md | sed -E 's,[^/]*\.md:,,' | each 30 test -e
}

@test "some target of make starts each folder's tests" {
	printf '%s\n' tests/*/run | each 5 holds_text tests/{run,matrix,build.mk} tests/*/build.mk
}
