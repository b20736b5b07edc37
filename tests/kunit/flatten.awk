# SPDX-License-Identifier: GPL-2.0
# Turns the nested KTAP on a guest's console into TAP with a line for each case or parameter.
# status is the guest's exit status, and output names the file with what it printed.

function report(passed, name) {
	printf "%s %d kunit %s%s\n%s", passed ? "ok" : "not ok", ++count, driver, name, passed ? "" : notes
	failures += !passed
	notes = ""
}

{
	sub(/\r$/, "")
	sub(/^\[[ 0-9.]+\] /, "")
	match($0, /^ */)
	indent = RLENGTH
	sub(/^ */, "")
}

/^1\.\.[0-9]+$/ {
	if (!indent)
		planned += substr($0, 4)
	notes = ""
	next
}

/^# Driver: / {
	driver = $3 == "plain" ? "" : "as " $3 ": "
	next
}

/^# Subtest: / {
	parent[indent] = $3
	next
}

/^(not )?ok [0-9]+ / {
	passed = $1 == "ok"
	sub(/^(not )?ok [0-9]+ /, "")
	if (indent == 8)
		report(passed, parent[4] ": " parent[8] ": " $0)
	else if (indent == 4 && $1 != parent[8])
		report(passed, parent[4] ": " $0)
	else if (!indent && !passed && !failures)
		report(0, $0)
	finished += !indent
	if (indent < 8)
		parent[8] = notes = ""
	next
}

planned {
	notes = notes "# " $0 "\n"
}

END {
	driver = ""
	report(planned && finished == planned, "every suite ran to its end")
	while ((getline line < output) > 0)
		notes = notes "# " line "\n"
	report(!status, "the module unloads, with no kernel report and no leak")
	print "1.." count
	exit failures > 0
}
