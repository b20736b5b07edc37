# SPDX-License-Identifier: GPL-2.0
# bats file_tags=long
@test "two rounds of the soak, under the checkers" {
	tests/soak/guest 2 72
}
