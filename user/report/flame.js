// SPDX-License-Identifier: GPL-2.0
// Draws each flame graph from its data-tree. A name only ever becomes textContent or a title.

const ROW_HEIGHT = 18;
const NARROWEST = 0.001; // of the graph's width; zooming and searching reach the rest

function grow(label, { weight, children = {} }, parent) {
	const node = { name: label.replace(/_\[i\]$/, ""), weight, parent };

	node.inlined = node.name !== label;
	node.depth = parent ? parent.depth + 1 : 0;
	node.children = Object.entries(children).map(([key, child]) => grow(key, child, node));
	return node;
}

function hue(node) {
	let hash = 0;

	for (const letter of node.name)
		hash = (hash * 31 + letter.codePointAt(0)) % 1009;
	return node.inlined ? 170 + hash % 30 : 14 + hash % 34;
}

function percent(part, whole) {
	const value = 100 * part / (whole || 1);

	return `${value && value < 0.1 ? value.toLocaleString("en", { maximumSignificantDigits: 2 }) :
		value.toFixed(1)}%`;
}

// The function in a frame that was copied from cqscope's output or from the kernel's log.
function functionIn(text) {
	return /[\w.$]+(?=\+0x| \(| \[)/.exec(text)?.[0] ?? text;
}

const contains = (node, text) => Boolean(text && node.parent) && node.name.toLowerCase().includes(text);
const weightOf = nodes => nodes.reduce((sum, node) => sum + node.weight, 0);

// A match within a match counts once.
function outermost(node, text) {
	return contains(node, text) ? [node] : node.children.flatMap(child => outermost(child, text));
}

function setUpFlame(flame) {
	const [graph, status, search, found, next, reset] =
		[".graph", ".status", "input", "output", ".next", ".reset"].map(each => flame.querySelector(each));
	const root = grow("all", JSON.parse(flame.dataset.tree));
	const amount = weight => flame.dataset.unit === "ns" ? duration(weight) :
		`${number(weight)} ${flame.dataset.unit}`;
	let zoomed = root, wanted = "", places = [], rows = [], height = 0;

	function addBox(node, left, width) {
		const box = node.box = add(graph, "button", node.name);

		box.title = `${node.name}${node.inlined ? " (inlined)" : ""}: ` +
			`${amount(node.weight)}, ${percent(node.weight, root.weight)} of all`;
		box.tabIndex = node === zoomed ? 0 : -1;
		box.classList.toggle("match", contains(node, wanted));
		box.classList.toggle("outer", node.depth < zoomed.depth);
		box.classList.toggle("origin", node.depth < 2);
		box.style.cssText = `left: ${100 * left}%; width: ${100 * width}%; ` +
			`bottom: ${node.depth * ROW_HEIGHT}px; --hue: ${hue(node)}`;
		box.onclick = () => zoom(node);
		box.onkeydown = event => move(event, node);
		box.onmouseenter = () => status.textContent = box.title;
		box.onfocus = () => {
			graph.querySelector("[tabindex='0']").tabIndex = -1;
			box.tabIndex = 0;
			status.textContent = box.title;
		};
		(rows[node.depth] ??= []).push(node);
	}

	function addBoxes(node, left, width) {
		addBox(node, left, width);
		for (const child of node.children) {
			const part = child.weight / zoomed.weight;

			if (part >= NARROWEST)
				addBoxes(child, left, part);
			else if (wanted && outermost(child, wanted).length)
				node.box.classList.add("hides-match");
			left += part;
		}
	}

	function describeMatches() {
		const at = places.indexOf(zoomed), weight = weightOf(places);
		let text = `${amount(weight)}, ${percent(weight, root.weight)} of all, ` +
			`in ${counted(places.length, "place")}`;

		if (!places.length)
			return wanted ? "No frame matches" : "";
		if (at >= 0) {
			text += `; this is place ${at + 1}`;
		} else if (zoomed !== root) {
			let outer = zoomed;

			while (outer && !contains(outer, wanted))
				outer = outer.parent;
			const here = outer ? zoomed.weight : weightOf(outermost(zoomed, wanted));

			text += `; ${amount(here)}, ${percent(here, zoomed.weight)} of this zoom`;
		}
		return text;
	}

	// The graph never shrinks, and the page scrolls by what it grows, so that @fixed stays in place.
	function draw(node, fixed) {
		const before = fixed.getBoundingClientRect().bottom;

		zoomed = node;
		rows = [];
		graph.replaceChildren();
		for (let outer = node.parent; outer; outer = outer.parent)
			addBox(outer, 0, 1);
		addBoxes(node, 0, 1);
		height = Math.max(height, rows.length * ROW_HEIGHT);
		graph.style.height = `${height}px`;
		found.textContent = describeMatches();
		next.disabled = !places.length;
		reset.disabled = node === root;
		scrollBy(0, fixed.getBoundingClientRect().bottom - before);
	}

	function zoom(node) {
		draw(node, graph);
		node.box.focus({ preventScroll: true });
	}

	function move(event, node) {
		const row = rows[node.depth], at = row.indexOf(node);
		const above = (rows[node.depth + 1] ?? []).filter(each => each.parent === node);
		const ways = {
			ArrowLeft: row[at - 1], ArrowRight: row[at + 1], ArrowDown: node.parent,
			ArrowUp: above.sort((a, b) => b.weight - a.weight)[0],
		};

		if (event.key in ways && !event.altKey) {
			event.preventDefault();
			ways[event.key]?.box.focus();
		}
	}

	function find() {
		wanted = search.value.trim().toLowerCase();
		if (!outermost(root, wanted).length)
			wanted = functionIn(wanted);
		places = outermost(root, wanted).sort((a, b) => b.weight - a.weight);
		draw(zoomed, search);
	}

	function visitNext() {
		if (!places.length)
			return;
		draw(places[(places.indexOf(zoomed) + 1) % places.length], search);
		status.textContent = zoomed.box.title;
		zoomed.box.scrollIntoView({ block: "nearest" });
	}

	search.oninput = find;
	search.addEventListener("keydown", event => event.key === "Enter" && visitNext());
	next.onclick = visitNext;
	reset.onclick = () => zoom(root);
	flame.onkeydown = event => {
		if (event.key !== "Escape")
			return;
		search.value = "";
		find();
		if (event.target === search)
			draw(root, search);
		else
			zoom(root);
	};
	draw(root, search);
}

document.querySelectorAll(".flame").forEach(setUpFlame);
