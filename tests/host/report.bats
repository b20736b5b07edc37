# SPDX-License-Identifier: GPL-2.0
# shellcheck disable=SC2016 # the variables are jq's
# The report, in headless Chromium.

# shellcheck source=tests/symbols/lib.bash
. tests/symbols/lib.bash

setup() {
	cd "$BATS_TEST_TMPDIR" || return
}

# browse JQ: reports on the sample, changed like that, and runs the script on stdin in the page.
# Prints what that passes to say(), and any error. No name resolves, so nothing leaves the machine.
browse() {
	jq -c "$1" "$SAMPLE" >capture.json
	cqscope report capture.json --no-lines -o report.html >/dev/null
	{
		head -n 1 report.html
		echo '<script>const said = [], say = (...words) => said.push(words.join(" "));
			const all = selector => [...document.querySelectorAll(selector)];
			onerror = say; addEventListener("securitypolicyviolation", () => say("blocked"));</script>'
		tail -n +2 report.html
		echo "<script>$(cat)</script>"
		printf %s '<script>onload = () => document.title = encodeURIComponent(said.join("\n"));</script>'
	} >driven.html
	timeout 120 chromium --headless --no-sandbox --disable-gpu --user-data-dir="$PWD/profile" \
		--disable-background-networking --disable-component-update --no-proxy-server \
		--host-resolver-rules='MAP * ~NOTFOUND' --window-size=1280,900 \
		--dump-dom "file://$PWD/driven.html" 2>chromium.log >dom.html
	printf '%b\n' "$(grep -m 1 -oP '<title>\K[^<]*' dom.html | sed 's/%/\\x/g')"
}

@test "the page shows the sample: causes first, then latency, counters, pending and chains" {
	browse . <<-'END' >said
		say(all("h2").map(heading => heading.textContent));
		say(all(".incident").map(each => each.id + (each.open ? " open" : "")));
		say(all(".incident > summary")[0].innerText);
		say(all(".incident .frames li")[0].innerText);
		say(all("figcaption")[1].innerText);
		for (const figure of all("figure"))
			say([...figure.querySelectorAll("rect title")].reduce(
				(sum, title) => sum + Number(title.textContent.split(": ")[1]), 0));
		say([...all("#counters .total")[0].cells].slice(0, 7).map(cell => cell.innerText));
		say(all("#pending tr")[1].innerText.trim().split(/\s+/));
		say(all("#pending .loss")[0].innerText);
		say(all(".flame h3").map(heading => heading.innerText));
		say(document.documentElement.scrollWidth <= innerWidth);
		say(all("[src], link, [href]:not([href^='#'])").length, performance.getEntriesByType("resource").length);
	END
	same "Incidents,Latency,Counters,Pending,Call chains
incident-3 open,incident-4,incident-1,incident-2
Incident 3: cqscope on rxe0 QP 26: error: rem_access_err on rdma_write, 73 flushed
cqs_conn_post+0xc3 [cqscope]
nvme_rdma 1774 requests
p50 8.06 ms · p99 37.2 ms · p99.9 39.3 ms · max 44.3 ms
$(jq '.stat.owners[].latency_ns.count' "$SAMPLE")
total,29825,0,15687,1,183,13377
rxe0,19,nvme_rdma,send,yes,1,5.01,s,nvme_rdma_post_send
nvmet_rdma on rxe0 QP 20 has no receives left, it seems: its peer's send is stuck, and its device keeps answering \"receiver not ready\".
Calls that posted work requests,Error branches that the iSER handlers took
true
0 0" <said
	grep -cE 'https?:|url\(|@import' report.html | same 0
}

@test "the flame graph zooms and searches" {
	browse 'def chain($count; $names): {source: "post", owner: "o", count: $count, truncated: false,
			frames: [$names | splits(" ") | {function: ., module: "m", offset: 1, inlined: false}]};
		.chains.chains = [chain(7500; "send big"), chain(2499; "send send small"), chain(1; "rare small")]' <<-'END' >said
		const [graph, search, found, reset] = [".graph", "input", "output", ".reset"].map(each => all(each)[0]);
		const boxes = (which = "") => all(`.graph button${which}`).map(box =>
			`${box.textContent}:${Math.round(100 * box.offsetWidth / graph.offsetWidth)}`);
		const type = text => { search.value = text; search.dispatchEvent(new Event("input")); };
		const box = name => all(".graph button").find(each => each.textContent === name);

		say(boxes(), box("send").offsetTop < box("big").offsetTop, box("big").title);
		box("small").click();
		say(boxes());
		reset.click();
		say(boxes());
		type("SEND");
		say(boxes(".match"), found.textContent);
		type("sma");
		say(boxes(".match"), found.textContent);
		type("(");
		say(boxes(".match").length, found.textContent);
	END
	same 'all:100,o:100,big:75,send:75,small:25,send:25,send:25 true big: 7500 calls, 75.0%
o:100,all:100,small:100,send:100,send:100
all:100,o:100,big:75,send:75,small:25,send:25,send:25
send:75,send:25,send:25 100.0% matched
small:25 25.0% matched
0 0.0% matched' <said
}

@test "each string of a capture stays text" {
	browse '"\"\u0027></script></title><!--<img src=x onerror=say(1)><script>say(2)</script>&amp;%s" as $odd |
		.format as $format | (.. | objects | select(has("offset"))) += {file: "", line: 1} |
		(.. | strings) += $odd | .format = $format | .stat.totals.posted[$odd] = 1 |
		.incidents.incidents[].time |= rtrimstr($odd) |
		.chains.chains[0].frames[0].function = "__proto__"' <<-'END' >said
		const odd = `"'><\/script></title><\!--<img src=x onerror=say(1)><script>say(2)<\/script>&amp;%s`;

		say(all("img").length, all("script").length);
		say(["header", ".incident summary", "figcaption", ".total", "#pending td", ".graph", ".flame h3"].map(
			selector => all(selector)[0].textContent.includes(odd)));
		say(all(".frames li")[0].title === odd, all(".graph button").some(box => box.textContent === "__proto__"));
	END
	same '0 3
true,true,true,true,true,true,true
true true' <said
}

@test "an empty capture says so, and losses are shown" {
	jq '.stat |= (.owners = [] | .qps = [] | .missed = 5) | .chains = {chains: [], dropped: 6} |
		.incidents = {incidents: [], lost: 7} | .pending[] = []' "$SAMPLE" | cqscope report - -o - >report.html
	grep -oP '<p>No \w+|<p class=loss>\d+' report.html | xargs |
		same '<p>No incident <p class=loss>7 <p>No signalled <p class=loss>5 <p>No request <p>No call <p class=loss>6'
}

@test "bad usage leaves the files alone" {
	cp "$SAMPLE" capture.json
	refuses 2 '-o is missing' report capture.json
	refuses 2 'only one capture' report capture.json capture.json -o report.html
	refuses 2 'overwrite its capture' report capture.json -o ./capture.json
	cmp "$SAMPLE" capture.json
	echo old >report.html
	head -c 999 "$SAMPLE" >capture.json
	refuses 1 'cut short' report capture.json -o report.html
	same old <report.html
}
