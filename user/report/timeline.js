// SPDX-License-Identifier: GPL-2.0
// Draws each lane from the data that timeline.c gave it. All times are in seconds since 1970.

const PLOT_WIDTH = 1000, PLOT_HEIGHT = 100; // the viewBox of each strip
const MARK_WIDTH = 26; // pixels; marks that are closer than this share a button
const TICK_WIDTH = 110;
const SHORTEST_VIEW = 0.01;
const HISTORY_SPAN = 15 * 60;
const LANES_AT_ONCE = 12, MOST_LISTED = 100;
const GRAVEST_FIRST = ["cause", "error", "notable", "teardown", "established"];
const STEPS = [0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600,
	900, 1800, 3600, 7200, 21600, 43200, 86400];
const RATES = {
	requests: count => `${counted(count, "request")}/s`,
	bytes: count => `${size(count)}/s`,
	commands: count => `${counted(count, "command")}/s`,
};

const dateOf = time => new Date(Math.round(1000 * time)).toISOString();
const clockOf = (time, step = 1) => dateOf(time).slice(11, step < 1 ? 23 : 19);
const greatest = (items, valueOf) => items.reduce((most, item) => Math.max(most, valueOf(item)), 0);

function readLane(element) {
	const { now, owners, seconds, marks } = JSON.parse(element.dataset.lane);
	const lane = { element, now: now / 1e6 };

	lane.rows = seconds.map(([time, owner, requests, bytes, commands, errors, latency, commandLatency]) =>
		({ time: time / 1e6, owner: owners[owner], requests, bytes, commands, errors, latency, commandLatency }));
	lane.marks = marks.map(([time, kind, owner, text, link]) => ({ time: time / 1e6, kind, owner, text, link }))
		.sort((a, b) => a.time - b.time);
	lane.from = Math.min(lane.now - 1, lane.rows[0]?.time ?? Infinity, lane.marks[0]?.time ?? Infinity);
	lane.to = Math.max(lane.now, (lane.rows.at(-1)?.time ?? 0) + 1, lane.marks.at(-1)?.time ?? 0);
	lane.owners = [...owners, ...lane.marks.map(mark => mark.owner).filter(Boolean)];
	return lane;
}

// One for each second, over all devices, and over all owners unless one is named.
function sumBySecond(rows, owner) {
	const sums = new Map();

	for (const row of rows.filter(each => !owner || each.owner === owner)) {
		const index = Math.round(row.time - rows[0].time), sum = sums.get(index);

		if (!sum) {
			sums.set(index, { ...row });
			continue;
		}
		for (const key of ["requests", "bytes", "commands", "errors"])
			sum[key] += row[key];
		for (const key of ["latency", "commandLatency"])
			sum[key] = Math.max(sum[key], row[key]);
	}
	return [...sums.values()];
}

function describeSecond(second) {
	return [
		counted(second.requests, "request"), size(second.bytes), counted(second.commands, "command"),
		second.errors && counted(second.errors, "error"),
		second.latency && `longest request ${duration(second.latency)}`,
		second.commandLatency && `longest command ${duration(second.commandLatency)}`,
	].filter(Boolean).join(", ");
}

function setUpTimeline(timeline) {
	const [axis, readout, rate, owner, reset, more, selection, template] =
		[".axis", ".readout", ".rate", ".owner", ".reset", ".more", ".selection", "template"]
			.map(each => timeline.querySelector(each));
	const lanes = [...timeline.querySelectorAll(".lane")].map(readLane);
	const whole = { from: Math.min(...lanes.map(lane => lane.from)), to: greatest(lanes, lane => lane.to) };
	let view = whole, nrShown = LANES_AT_ONCE, drawnWidth;

	const along = time => (time - view.from) / (view.to - view.from);
	const xOf = time => Math.max(0, Math.min(1, along(time))) * PLOT_WIDTH;
	const timeAt = event => view.from + (view.to - view.from) *
		Math.max(0, Math.min(1, (event.clientX - axis.getBoundingClientRect().left) / axis.offsetWidth));

	function box(from, to, top, bottom = PLOT_HEIGHT) {
		return `M${xOf(from)} ${top}h${Math.max(xOf(to) - xOf(from), 1)}V${bottom}H${xOf(from)}z`;
	}

	function drawAxis() {
		const least = (view.to - view.from) * TICK_WIDTH / (axis.offsetWidth || PLOT_WIDTH);
		const step = STEPS.find(each => each >= least) ?? 86400 * Math.ceil(least / 86400);
		const [from, to] = [view.from, view.to].map(time => dateOf(time).slice(0, 10));
		let grid = "";

		axis.replaceChildren();
		for (let at = Math.ceil(view.from / step); at * step <= view.to; at++) {
			const time = at * step;
			const label = step >= 86400 ? dateOf(time).slice(0, 10) :
				from !== to && step >= 3600 ? dateOf(time).slice(5, 16).replace("T", " ") : clockOf(time, step);

			add(axis, "span", label).style.left = `${100 * along(time)}%`;
			grid += `M${xOf(time)} 0V${PLOT_HEIGHT}`;
		}
		timeline.querySelector(".date").textContent = `${from}, UTC`;
		return grid;
	}

	function list(lane, marks) {
		const listed = lane.element.querySelector(".listed");

		listed.replaceChildren();
		for (const mark of marks.slice(0, MOST_LISTED)) {
			const item = add(listed, "li", `${clockOf(mark.time, 0)} `, mark.kind);

			if (mark.link)
				add(item, "a", mark.text).href = `#${mark.link}`;
			else
				add(item, "span", mark.text);
		}
		if (marks.length > MOST_LISTED)
			add(listed, "li", `and ${number(marks.length - MOST_LISTED)} more: zoom in to tell them apart`);
	}

	function drawMarks(lane) {
		const strip = lane.element.querySelector(".marks"), clusters = [];
		const apart = (view.to - view.from) * MARK_WIDTH / (axis.offsetWidth || PLOT_WIDTH);

		for (const mark of lane.marks) {
			if (mark.time < view.from || mark.time > view.to ||
			    (owner.value && mark.owner && mark.owner !== owner.value))
				continue;
			if (!clusters.length || mark.time - clusters.at(-1)[0].time >= apart)
				clusters.push([]);
			clusters.at(-1).push(mark);
		}
		strip.replaceChildren();
		for (const marks of clusters) {
			const kind = GRAVEST_FIRST.find(each => marks.some(mark => mark.kind === each));
			const gravest = marks.find(mark => mark.kind === kind);
			const button = add(strip, "button", marks.length > 99 ? "99+" : marks.length, kind);

			button.style.left = `${100 * along(marks[0].time)}%`;
			button.title = `${clockOf(gravest.time, 0)} ${gravest.text}` +
				(marks.length > 1 ? `, and ${number(marks.length - 1)} more` : "");
			button.onfocus = button.onpointerenter = () => readout.textContent = button.title;
			button.onclick = () => {
				const wasOpen = button.ariaExpanded === "true";

				[...strip.children].forEach(each => each.ariaExpanded = each === button && !wasOpen);
				list(lane, wasOpen ? [] : marks);
			};
		}
	}

	function drawLane(lane, grid) {
		const find = selector => lane.element.querySelector(selector);
		const trace = (selector, path) => lane.element.querySelectorAll(selector)
			.forEach(each => each.setAttribute("d", path));
		const seconds = lane.seconds = sumBySecond(lane.rows, owner.value)
			.filter(second => second.time + 1 > view.from && second.time < view.to);
		const peak = greatest(seconds, second => second[rate.value]);
		const longest = greatest(seconds, second => Math.max(second.latency, second.commandLatency));
		const bars = some => some.map(second => box(second.time, second.time + 1, Math.min(
			PLOT_HEIGHT * (1 - second[rate.value] / (peak || 1)), PLOT_HEIGHT - (second.errors ? 25 : 3)))).join("");
		// Four powers of ten, down from the longest.
		const dashes = key => seconds.filter(second => second[key]).map(second => {
			const top = Math.min(Math.log10(longest / second[key]) / 4, 1) * (PLOT_HEIGHT - 8);

			return box(second.time, second.time + 1, top, top + 8);
		}).join("");
		const keptFrom = Math.min(lane.now - HISTORY_SPAN, lane.rows[0]?.time ?? Infinity);

		if (!find(".strips"))
			lane.element.append(template.content.cloneNode(true));
		trace(".grid", grid);
		trace(".unseen", (keptFrom > view.from ? box(view.from, keptFrom, 0) : "") +
			(lane.to < view.to ? box(lane.to, view.to, 0) : ""));
		trace(".rates", bars(seconds.filter(second => second[rate.value] && !second.errors)));
		trace(".errors", bars(seconds.filter(second => second.errors)));
		trace(".requests", dashes("latency"));
		trace(".commands", dashes("commandLatency"));
		find(".peak").textContent = peak ? `up to ${RATES[rate.value](peak)}` : `no ${rate.value}`;
		find(".longest").textContent = longest ? `longest ${duration(longest)}` : "no latency";
		drawMarks(lane);
		list(lane, []);
	}

	function draw() {
		const grid = drawAxis();

		drawnWidth = axis.offsetWidth;
		lanes.forEach((lane, at) => lane.element.hidden = at >= nrShown);
		lanes.slice(0, nrShown).forEach(lane => drawLane(lane, grid));
		more.hidden = nrShown >= lanes.length;
		more.textContent = `Show more (${counted(lanes.length - nrShown, "machine")} left)`;
		reset.disabled = view === whole;
	}

	function zoom(from, to) {
		const span = Math.max(to - from, SHORTEST_VIEW);

		from = Math.max(whole.from, Math.min(from, whole.to - span));
		view = span >= whole.to - whole.from ? whole : { from, to: from + span };
		draw();
	}

	function point(lane, event) {
		const time = timeAt(event), slack = 2 * (view.to - view.from) / axis.offsetWidth;
		const gap = second => Math.max(second.time - time, time - second.time - 1);
		const [second] = lane.seconds.filter(each => gap(each) <= slack).sort((a, b) => gap(a) - gap(b));

		readout.textContent = `${lane.element.querySelector("b").textContent}, ` + (second ?
			`${clockOf(second.time)}: ${describeSecond(second)}` : `${clockOf(time)}: nothing was counted`);
	}

	function drag(start) {
		const left = timeline.getBoundingClientRect().left;

		onpointermove = event => {
			selection.hidden = false;
			selection.style.cssText = `left: ${Math.min(start.clientX, event.clientX) - left}px; ` +
				`width: ${Math.abs(event.clientX - start.clientX)}px`;
		};
		onpointerup = onpointercancel = end => {
			onpointermove = onpointerup = onpointercancel = null;
			selection.hidden = true;
			if (end.type === "pointerup" && Math.abs(end.clientX - start.clientX) > 4)
				zoom(...[start, end].map(timeAt).sort((a, b) => a - b));
		};
	}

	for (const lane of lanes) {
		lane.element.addEventListener("pointermove", event => event.target.closest("svg") && point(lane, event));
		lane.element.addEventListener("pointerdown", event =>
			!event.button && event.target.closest("svg") && drag(event));
	}
	timeline.onkeydown = event => {
		const quarter = (view.to - view.from) / 4;
		const [from, to] = { "+": [1, -1], "=": [1, -1], "-": [-2, 2], ArrowLeft: [-1, -1], ArrowRight: [1, 1],
			Escape: [-Infinity, Infinity] }[event.key] ?? [];

		if (!from || event.target.tagName === "SELECT" || event.ctrlKey || event.metaKey || event.altKey)
			return;
		event.preventDefault();
		timeline.focus({ preventScroll: true });
		zoom(view.from + from * quarter, view.to + to * quarter);
	};
	for (const name of [...new Set(lanes.flatMap(lane => lane.owners))].sort())
		owner.add(new Option(name, name));
	for (const link of document.querySelectorAll("a[data-time]"))
		link.onclick = () => zoom(link.dataset.time / 1e6 - 20, link.dataset.time / 1e6 + 20);
	rate.onchange = owner.onchange = draw;
	reset.onclick = () => zoom(whole.from, whole.to);
	more.onclick = () => { nrShown *= 4; draw(); };
	addEventListener("resize", () => axis.offsetWidth !== drawnWidth && draw());
	draw();
}

document.querySelectorAll(".timeline").forEach(setUpTimeline);
