# SPDX-License-Identifier: GPL-2.0
# Includes go one way.

# includes TOP: a line "INCLUDER INCLUDED" for each. A .c file and its header are one.
includes() {
	(cd "$1" && grep -rE --include='*.[ch]' '^#include ".+/.+\.h"' .) |
		sed -E 's,^\./(.*)\.[ch]:#include "(.*)\.h".*,\1 \2,'
}

folders() {
	sed -E 's,/[^ ]*,,g' | sort -u
}

@test "no circle among the files that hold, read and print a recording" {
	(($(includes user | wc -l) > 100))
	includes user | grep -E '^(model|capture|kernel|live|output|report)/' | tsort >/dev/null
}

@test "no circle among the files of the module" {
	(($(includes kmod | wc -l) > 100))
	includes kmod | tsort >/dev/null
}

@test "no circle among the folders of the module, or of the command" {
	for top in kmod user; do
		includes $top | folders | tsort >/dev/null
	done
}

@test "a circle is noticed" {
	cd "$BATS_TEST_TMPDIR"
	mkdir a b
	echo '#include "b/y.h"' >a/x.h
	echo '#include "a/x.h"' >b/y.c
	[[ $(includes . | tsort 2>&1) == *loop* && $(includes . | folders | tsort 2>&1) == *loop* ]]
}

@test "the model and the printers of text and pages know nothing of netlink or options" {
	includes user | folders | grep -E '^(model|capture|output|report|pprof) (kernel|live|cmd)$' | diff /dev/null -
	grep -rlE '<(argp|getopt)\.h>' user | grep -v ^user/cmd/ | diff /dev/null -
}
