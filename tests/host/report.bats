# SPDX-License-Identifier: GPL-2.0
# shellcheck disable=SC2016 # the variables are jq's
# The report, in headless Chromium.

# shellcheck source=tests/symbols/lib.bash
. tests/symbols/lib.bash

setup() {
	cd "$BATS_TEST_TMPDIR" || return
}

# drive [#FRAGMENT]: runs the script on stdin in report.html, and prints what that says.
drive() {
	/usr/bin/python3 "$BATS_TEST_DIRNAME/browser.py" "report.html${1:-}"
}

# browse JQ [#FRAGMENT]: the same, for the report of the sample as that changes it.
browse() {
	jq -c "$1" "$SAMPLE" >capture.json
	cqscope report capture.json --no-lines -o report.html >/dev/null
	drive "${2:-}"
}

generate() {
	"$BATS_TEST_DIRNAME/../bench/fleet/generate" fleet "$@"
}

@test "the page shows the sample: findings, then incidents with causes first, latency, counters, pending and chains" {
	browse . <<-'END' >said
		say(all("h2").map(heading => heading.textContent));
		say(all(".incident").map(each => each.id + (each.open ? " open" : "")));
		say(one(".finding[open] > summary b").innerText, one(".finding .note a:last-child").hash);
		say(one(".lane .note").innerText);
		say(one(".incidents .bar").innerText.replace(/\s+/g, " "));
		say(one(".incident > summary").textContent);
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
	same "Findings,Timeline,Incidents,Latency,Counters,Pending,Call chains
incident-3 open,incident-4,incident-1,incident-2
FAILURE #incident-3
No rates by second were recorded.
4 incidents in 4 groups: 1 error 1 unknown 2 teardown
Incident 3: cqscope on rxe0 QP 26: error: rem_access_err on rdma_write, 73 flushed 2026-12-26T04:25:44.906696Z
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

CHAIN='def chain($count; $names): {source: "post", owner: "o", count: $count, truncated: false,
	frames: [$names | splits(" ") | {function: ., module: "m", offset: 1, inlined: false}]};'

@test "the flame graph zooms in place, finds the rarest function, and follows the keys" {
	browse "$CHAIN"'.chains.chains = [chain(6e6; "send big"), chain(1999870; "send send small"),
			chain(100; "d c b a rare_post small"), chain(30; "rare_post big")]' <<-'END' >said
		const [graph, search, found] = [".graph", ".flame input", ".flame output"].map(one);
		const boxes = (which = "") => all(`.graph button${which}`).map(box =>
			`${box.textContent}:${Math.round(100 * box.offsetWidth / graph.offsetWidth)}`);
		const box = name => all(".graph button").find(each => each.textContent === name);
		const place = name => box(name).getBoundingClientRect().top;

		say(boxes(), place("send") < place("big"), box("big").title);
		await type(search, "SEND");
		say(boxes(".match"), found.textContent);
		for (const text of ["absent", "(", "rare_post ", "rare_post+0xb2", " ? rare_post+0xb2/0x110 [m]"]) {
			await type(search, text);
			say(found.textContent);
		}
		say(boxes(".hides-match"));
		await press("Enter");
		say(boxes(".match"), found.textContent);
		await click(one(".next"));
		say(boxes());
		await press("Escape");
		say(boxes().length, search.value === "" && found.textContent === "");

		await hover(box("small"));
		const before = place("small");
		await click(box("small"));
		say(boxes(), place("small") === before);
		await type(search, "rare");
		say(found.textContent);

		await press("Escape", "Tab");
		for (const key of ["ArrowUp", "ArrowUp", "ArrowRight", "ArrowRight", "ArrowLeft", "ArrowDown"]) {
			await press(key);
			say(key, document.activeElement.textContent);
		}
		await press("ArrowUp", "Enter");
		say(boxes(), all(".graph button").filter(each => !each.tabIndex).length);
		await press("Escape");
		say(boxes().length, document.activeElement.textContent);
	END
	same 'all:100,o:100,big:75,send:75,small:25,send:25,send:25 true big: 6,000,030 calls, 75.0% of all
send:75,send:25,send:25 7,999,870 calls, 100.0% of all, in 2 places
No frame matches
No frame matches
130 calls, 0.0016% of all, in 2 places
130 calls, 0.0016% of all, in 2 places
130 calls, 0.0016% of all, in 2 places
big:75,small:25
rare_post:100 130 calls, 0.0016% of all, in 2 places; this is place 1
big:100,o:100,all:100,rare_post:100
7 true
o:100,all:100,small:100,send:100,send:100 true
130 calls, 0.0016% of all, in 2 places; 100 calls, 0.005% of this zoom
ArrowUp o
ArrowUp big
ArrowRight small
ArrowRight small
ArrowLeft big
ArrowDown o
o:100,all:100,big:100,send:100 1
7 all' <said
}

@test "a link unfolds its incident, and one to a lost incident says so" {
	browse '.incidents |= (.lost = 1 | .incidents |= map(select(.id != 1)) + [.[1] + {id: 7, peer_incident: 1}] |
		.incidents[0].peer_incident = 1)' '#incident-4' <<-'END' >said
		const isShown = id => {
			const element = document.getElementById(id), { top } = element.getBoundingClientRect();

			return element.checkVisibility() && top >= one("nav").offsetHeight && top < innerHeight;
		};
		const go = async hash => { location.hash = hash; await press(); await hover(one("nav")); };

		say(one("#incident-4").open, isShown("incident-4"));
		say(one("#incident-2 dd:last-child").textContent, all("a[href^='#']").every(link => one(link.hash)));
		await click(one("#incident-3 > summary"));
		await click(one("[value=error]"));
		say(isShown("incident-3"));
		await click(one("#incident-4 a"));
		say(one("#incident-3").open, isShown("incident-3"), one("[value=error]").checked);
		await go("#incident-7");
		say(isShown("incident-7"));
		await go("#incident-1");
		say(isShown("no-such-incident"), one("#no-such-incident").innerText);
	END
	same 'true true
incident 1, which is no longer in the log true
false
true true true
true
true Incident 1 is not in this report. It may be among those that were lost.' <said
}

@test "a failed QP that is gone has its last counts, and a starved one the command's explanation" {
	browse '.incidents.incidents[2].last_counts = (.stat.qps[0] | del(.histogram) + {failed: 1}) |
		.pending.no_receives[0] += {evidence: "device", witness: "peer"}' <<-'END' >said
		const cells = qpn => [...all("#counters .by-qp tr").find(row => row.cells[1].textContent === qpn).cells]
			.map(cell => cell.textContent.trim());

		for (const qpn of ["17", "26"])
			say([...cells(qpn).slice(2, 13), cells(qpn)[15]]);
		say(cells("25").slice(2));
		say(one("#pending .loss").innerText, /normal/.test(one("#pending").textContent));
	END
	same "nvme_rdma,-,122,0,79,0,0,11,32,0,0,$(jq -r '.stat.qps[0].latency_ns.max / 1e5 | round / 10' "$SAMPLE") ms
cqscope,gone,122,0,79,1,0,11,32,0,0,$(jq -r '.stat.qps[0].latency_ns.max / 1e5 | round / 10' "$SAMPLE") ms
cqscope,gone,Its counts were not kept.
$(cqscope pending capture.json --no-lines | sed -n '/no receives/,/^$/p' | xargs -d '\n' | sed 's/ $//') false" <said
}

@test "600 incidents and 400 QPs are grouped, filtered and sorted, under headings that stay" {
	browse '.incidents.incidents |= [range(600) as $i | .[$i % 4] + {id: ($i + 1), qpn: (1000 + $i), serial: (1000 + $i),
			owner: "owner\($i % 200)", peer_incident: null}] |
		.stat.qps |= [range(400) as $i | .[0] + {qpn: ($i + 1), serial: ($i + 1), completed: ($i * 7 % 400)}]' <<-'END' >said
		say(one(".incidents .bar").innerText.replace(/\s+/g, " "), document.body.offsetHeight < 5000);
		await click(one("[value=teardown]"));
		say(visible(".incident").length, one(".incidents output").innerText);
		await type(one(".incidents [type=search]"), " qp 1402 ");
		say(visible(".incident").map(each => each.id));

		const table = one(".by-qp"), rows = () => visible(".by-qp tr").slice(1);
		await click(table.querySelector("summary"));
		await hover(rows()[300]);
		const { left, top } = table.querySelector(".scroll").getBoundingClientRect();
		say(rows().length, document.elementFromPoint(left + 5, top + 9).textContent, one("nav").getBoundingClientRect().top);
		await click(all(".by-qp th button").find(each => each.textContent === "completed"));
		say(rows()[0].cells[1].innerText);
		await type(table.querySelector("input"), "rxe0 39");
		say(rows().map(row => row.cells[1].innerText), table.querySelector("output").innerText);
	END
	same '600 incidents in 200 groups: 150 error 150 unknown 300 teardown true
100 100 of 200 groups, with 300 incidents
incident-3
700 Device 0
58
39 1 of 700 rows' <said
}

@test "the timeline has a lane for each machine, on one clock, and leads to findings and incidents" {
	generate --hosts 14 --qps 6
	cqscope report fleet --no-lines -o report.html >/dev/null
	drive <<-'END' >said
		const lane = name => all(".lane").find(each => each.querySelector("b").textContent === name);
		const mark = (name, kind) => lane(name).querySelector(`.marks .${kind}`);
		const ticks = () => `${one(".axis span").innerText} to ${one(".axis span:last-child").innerText}`;
		const strip = lane("host2").querySelector("svg");

		say(all(".finding").length, visible(".lane").length, one(".lane b").innerText, lane("host2").querySelector(".note").innerText);
		say(ticks(), mark("host1", "error").offsetLeft === mark("host3", "error").offsetLeft,
			mark("target", "cause").offsetLeft < mark("host1", "error").offsetLeft);
		await hover(strip, 94.5 / 110);
		say(one(".readout").innerText);
		await click(one(".more"));
		say(visible(".lane .marks").length, visible(".more").length);
		await drag(strip, 85 / 110, 101 / 110);
		say(ticks());
		await press("+", "ArrowLeft");
		say(ticks());
		await press("Escape");
		one(".rate").focus();
		await press("ArrowDown", "Tab", "ArrowDown", "ArrowDown");
		say(ticks(), one(".owner").value, lane("host2").querySelector(".peak").innerText, !mark("host2", "error"));
		await press("ArrowUp", "ArrowUp");

		await click(mark("host2", "error"));
		say(visible(".listed li").map(item => item.innerText).join("\n"));
		await click(one(".listed a"));
		say(one(":target").open, one(":target dd:last-child").innerText);
		await click(one(":target dd a"));
		say(one(":target").id, one(":target").open);
		await click(one(".finding a[data-time]"));
		say(ticks(), document.documentElement.scrollWidth <= innerWidth);
	END
	same '1 12 target by the clock of host1; its own is 1 min ahead, give or take 12.0 ms.
12:01:15 to 12:03:00 true true
host2, 12:02:44: 9,116 requests, 17.8 MiB, 4,558 commands, 2 errors, longest request 63.6 us, longest command 509 us
15 0
12:02:36 to 12:02:50
12:02:37 to 12:02:45
12:01:15 to 12:03:00 nvmet_rdma up to 8.98 MiB/s true
12:02:44.001 Incident 1: nvme_rdma on mlx5_0 QP 101: error: retry_exc_err on send, 32 flushed
12:02:44.002 Incident 2: nvme_rdma on mlx5_0 QP 102: error: retry_exc_err on send, 32 flushed
true incident 3 on target, nvmet_rdma on mlx5_0 QP 103: teardown, 2.00 s later
target/incident-3 true
12:02:20 to 12:03:00 true' <said
}

@test "each string of a capture stays text" {
	browse '"\"\u0027></script></title><!--<img src=x onerror=say(1)><script>say(2)</script>&amp;%s" as $odd |
		.format as $format | (.. | objects | select(has("offset"))) += {file: "", line: 1} |
		(.. | strings) += $odd | .format = $format | .stat.totals.posted[$odd] = 1 |
		.incidents.incidents[].time |= rtrimstr($odd) |
		.chains.chains[0].frames[0].function = "__proto__"' <<-'END' >said
		const odd = `"'><\/script></title><\!--<img src=x onerror=say(1)><script>say(2)<\/script>&amp;%s`;

		await click(one(".marks button"));
		say(all("img").length, all("script").length);
		say(["header", ".finding summary", ".listed", ".owner", ".incident summary", "figcaption", ".total", "#pending td", ".graph", ".flame h3"].map(
			selector => all(selector)[0].textContent.includes(odd)));
		say(all(".frames li")[0].title === odd, all(".graph button").some(box => box.textContent === "__proto__"));
	END
	same '0 1
true,true,true,true,true,true,true,true,true,true
true true' <said
}

@test "an empty capture says so, and losses are shown" {
	jq '.stat |= (.owners = [] | .qps = [] | .missed = 5) | .chains = {chains: [], dropped: 6} |
		.incidents = {incidents: [], lost: 7} | .pending[] = []' "$SAMPLE" | cqscope report - -o - >report.html
	sed -n '/<section id=incidents>/,$p' report.html | grep -oP '<p>No \w+|<p class=loss>\d+' | xargs |
		same '<p>No incident <p class=loss>7 <p>No signalled <p class=loss>5 <p>No request <p>No call <p class=loss>6'
}

@test "bad usage leaves the files alone" {
	cp "$SAMPLE" capture.json
	refuses 2 '-o is missing' report capture.json
	refuses 2 'overwrite its capture' report . -o capture.json
	refuses 2 'overwrite its capture' report capture.json -o ./capture.json
	cmp "$SAMPLE" capture.json
	echo old >report.html
	head -c 999 "$SAMPLE" >capture.json
	refuses 1 'cut short' report capture.json -o report.html
	same old <report.html
}
