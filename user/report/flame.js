// SPDX-License-Identifier: GPL-2.0
// Draws each flame graph from its data-tree. A name only ever becomes textContent or a title.
"use strict";

const ROW_HEIGHT = 18;
const NARROWEST = 0.001; // of the graph's width; zooming in shows the rest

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

function setUp(flame) {
	const [graph, status, search, found, reset] = [".graph", ".status", "input", "output", ".reset"]
		.map(selector => flame.querySelector(selector));
	const root = grow("all", JSON.parse(flame.dataset.tree));
	const percent = weight => `${(100 * weight / (root.weight || 1)).toFixed(1)}%`;
	const matches = node => search.value && node !== root &&
		node.name.toLowerCase().includes(search.value.toLowerCase());
	// A match within a match counts once.
	const matched = node => matches(node) ? node.weight :
		node.children.reduce((sum, child) => sum + matched(child), 0);
	let zoomed = root, rows;

	function addBox(node, left, width) {
		const box = graph.appendChild(document.createElement("button"));

		box.textContent = node.name;
		box.title = `${node.name}${node.inlined ? " (inlined)" : ""}: ` +
			`${node.weight} ${flame.dataset.unit}, ${percent(node.weight)}`;
		box.classList.toggle("match", Boolean(matches(node)));
		box.classList.toggle("outer", node.depth < zoomed.depth);
		box.classList.toggle("origin", node.depth < 2);
		box.style.cssText = `left: ${100 * left}%; width: ${100 * width}%; ` +
			`bottom: ${node.depth * ROW_HEIGHT}px; --hue: ${hue(node)}`;
		box.onclick = () => draw(node).focus();
		box.onmouseenter = box.onfocus = () => status.textContent = box.title;
		rows = Math.max(rows, node.depth + 1);
		return box;
	}

	function addBoxes(node, left, width) {
		const box = addBox(node, left, width);

		for (const child of node.children) {
			const part = child.weight / zoomed.weight;

			if (part >= NARROWEST)
				addBoxes(child, left, part);
			left += part;
		}
		return box;
	}

	function draw(node) {
		zoomed = node;
		rows = 0;
		graph.replaceChildren();
		for (let outer = node.parent; outer; outer = outer.parent)
			addBox(outer, 0, 1);
		const box = addBoxes(node, 0, 1);

		graph.style.height = `${rows * ROW_HEIGHT}px`;
		found.textContent = search.value ? `${percent(matched(root))} matched` : "";
		reset.disabled = node === root;
		return box;
	}

	search.oninput = () => draw(zoomed);
	reset.onclick = () => draw(root);
	status.textContent = "Callers are below. Click a frame to zoom. " +
		"Inlined functions are blue-green, with the line and column of their call.";
	draw(root);
}

document.querySelectorAll(".flame").forEach(setUp);

// A link to an incident unfolds it.
addEventListener("hashchange", () => document.querySelector("details:target")?.setAttribute("open", ""));
