# SPDX-License-Identifier: GPL-2.0
# Unlike jq's own, this all() fails on an empty list. none() is for a list that may be empty.
def none(list; condition): any(list; condition) | not;
def all(list; condition): [list] |
	if . == [] then error("all() of an empty list") else none(.[]; condition | not) end;
def all(condition): all(.[]; condition);
def all: all(.);
