# SPDX-License-Identifier: GPL-2.0
@test "one round of the soak" {
	tests/soak/guest 1
}
