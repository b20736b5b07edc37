# SPDX-License-Identifier: GPL-2.0
@test "loading, watching and unloading under fio harm nothing" {
	tests/soak/cycles 10
}
