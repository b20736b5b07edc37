# SPDX-License-Identifier: GPL-2.0
# Reading headers at real DMA addresses. The guest has an IOMMU, and swiotlb=force.
load ../guest/lib

MAPPED=/sys/module/cqs_mapped/parameters

setup_file() {
	module_up
	cqscope watch
}

teardown() {
	rmmod cqs_mapped
}

# reads_headers DOMAIN SEGMENTS BOUNCED
reads_headers() {
	echo "$1" >/sys/bus/pci/devices/0000:00:1f.2/iommu_group/type
	insmod "$BUILD/cqs_mapped.ko"
	cqscope reset
	echo >$MAPPED/exchange
	grep -H . $MAPPED/{nr_segments,bounced}
	[[ $(<$MAPPED/nr_segments) == "$2" && $(<$MAPPED/bounced) == "$3" ]]
	shows stat '.totals.commands | .started == 2 and .answered == 1 and .unread == 0'
	shows pending '.commands | map([.id, .operation, .block]) == [[2, "read", 2222]]'
	echo >$MAPPED/stray
	shows pending '.commands == [] and (.unseen_commands | map(.reason)) == ["unreadable"]'
}

@test "through an IOMMU, headers are read page by page, and registers are not" {
	reads_headers DMA 1 N
}

@test "through bounce buffers, headers are read as the adapter has them, and registers are not" {
	reads_headers identity 2 Y
}
