# SPDX-License-Identifier: GPL-2.0
@test "the example alert rules fire when they should, and only then" {
	promtool check rules user/dist/alerts.yml
	promtool test rules tests/inputs/alerts_test.yml
}
