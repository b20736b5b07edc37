# SPDX-License-Identifier: GPL-2.0
@test "a short soak" {
	tests/soak/guest 1 40
}
