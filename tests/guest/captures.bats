# SPDX-License-Identifier: GPL-2.0
# Source lines and captures, from the running module. Each test goes on from the one before.
load lib

unset DEBUGINFOD_URLS
KEPT=/tmp/captures

setup_file() {
	mkdir -m 755 $KEPT
	module_up
	rxe_up
	nvmet_up
	cqscope watch
	nvme_connect
	one_by_one write 64k 10
	nvme_disconnect
	fails_with 1 rem_access_err cqscope load --address "$ADDR" --fault bad-rkey
	within 30 shows stat '.qps == []'
}

build_id() {
	readelf -n "$1" | awk '/Build ID/ { print $3 }'
}

@test "a live chain gets the line of its post, and a stock module its build id" {
	local file line

	read -r file line < <(cqscope incidents --json | jq -r 'first(.incidents[].cause // empty).frames |
		select(.[0].function == "ib_post_send" and .[0].inlined) | "\(.[1].file) \(.[1].line)"')
	sed -n "${line}p" "$file" | grep -F 'ib_post_send('

	xzcat -f "$(modinfo -n nvme_rdma)" >$KEPT/nvme_rdma.ko
	shows chains "[.chains[].frames[]] |
		(map(select(.module == \"cqscope\")) | length > 0 and all(.line > 0)) and
		(map(select(.module == \"vmlinux\").build_id) | unique | length == 1 and (.[0] | length) == 40) and
		(map(select(.module == \"nvme_rdma\").build_id) | unique) == [\"$(build_id $KEPT/nvme_rdma.ko)\"]"
	cqscope chains --owner nvme_rdma 2>&1 >/dev/null | grep -c 'no source lines for' | grep -x 1
}

@test "chains keep their names, and lose their build id, when their module is replaced" {
	cqscope chains --no-lines --format folded >$KEPT/before
	rmmod nvme_rdma
	modprobe nvme_rdma
	cqscope chains --no-lines --format folded | diff $KEPT/before -
	shows 'chains --no-lines' '[.chains[].frames[] | select(.module == "nvme_rdma")] |
		any(.function == "nvme_rdma_queue_rq") and all(.gone and (has("build_id") | not))'
}

@test "save does not follow another user's link in a shared folder" {
	echo 1 >/proc/sys/fs/protected_symlinks
	mkdir -m 1777 /run/shared
	echo precious >/run/victim
	ln -s /run/victim /run/shared/capture.json
	chown -h 65534 /run/shared/capture.json
	fails_with 1 'could not be written: Permission denied' cqscope save --no-lines /run/shared/capture.json
	[[ $(</run/victim) == precious ]]
}

@test "a capture shows what the module did, without the module and without root" {
	local command

	for command in stat chains incidents pending; do
		cqscope $command >$KEPT/$command
	done
	cqscope save --no-lines $KEPT/capture.json
	cqscope report -o $KEPT/report.html
	grep -q 'rem_access_err on rdma_write' $KEPT/report.html
	holds ".version == 2 and .host == \"$(uname -n)\" and .kernel.release == \"$(uname -r)\" and .devices[0].device == \"rxe0\" and
		.build_ids.cqscope == \"$(build_id "$BUILD/cqscope.ko")\" and
		(.stat | owner(\"nvme_rdma\").histogram.buckets | length > 0)" <$KEPT/capture.json

	cqscope unwatch
	rmmod cqscope
	mkdir $KEPT/debug
	cp "$BUILD/cqscope" $KEPT
	cp "$BUILD/cqscope.ko" $KEPT/debug
	for command in stat chains incidents pending; do
		setpriv --reuid 65534 --regid 65534 --clear-groups $KEPT/cqscope $command \
			--from $KEPT/capture.json --debug-dir $KEPT/debug | diff $KEPT/$command -
	done
	[[ ! -e /sys/module/cqscope ]]
}

@test "debug files are found in the usual places of the capture's kernel" {
	local id place

	id=$(build_id "$BUILD/cqscope.ko")
	jq -c '.kernel.release = "9.9" | .chains.chains = []' $KEPT/capture.json >$KEPT/other.json
	mkdir /lib/modules/9.9
	echo 'kernel/extra/cqscope.ko: kernel/rdma_cm.ko' >/lib/modules/9.9/modules.dep
	set -- $KEPT/cqscope incidents --from $KEPT/other.json --json
	"$@" | holds '[.. | .line? | numbers] == []'
	for place in "/usr/lib/debug/.build-id/${id:0:2}/${id:2}.debug" \
		/usr/lib/debug/lib/modules/9.9/updates/cqscope.ko.debug \
		/lib/modules/9.9/{kernel,build}/extra/cqscope.ko; do
		echo "$place"
		mkdir -p "${place%/*}"
		ln -s $KEPT/debug/cqscope.ko "$place"
		"$@" | holds 'any(.incidents[].cause // empty; through("^ib_post_send$"))'
		rm "$place"
	done
}
