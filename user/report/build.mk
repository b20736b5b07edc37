# SPDX-License-Identifier: GPL-2.0
# The page's style and script go into the command, as the bytes of an array.
user-generated += $(patsubst user/%,$(USER_BUILD)/%.inc,$(wildcard user/report/*.css user/report/*.js))

$(USER_BUILD)/report/%.inc: user/report/%
	@mkdir -p $(@D)
	od -An -v -tu1 $< | sed 's/[0-9][0-9]*/&,/g' >$@
