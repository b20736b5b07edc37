# SPDX-License-Identifier: GPL-2.0
# The page's style and script go into the command, as the bytes of an array.
user-generated += $(USER_BUILD)/report/page.css.inc $(USER_BUILD)/report/flame.js.inc
user-generated += $(USER_BUILD)/report/chart.css.inc

$(USER_BUILD)/report/%.inc: user/report/%
	@mkdir -p $(@D)
	od -An -v -tu1 $< | sed 's/[0-9][0-9]*/&,/g' >$@
