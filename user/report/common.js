// SPDX-License-Identifier: GPL-2.0
// What the page's scripts share. They are joined into one, and this comes first.

// Text enters the page only through here, or as textContent or a title: it never becomes markup.
function add(parent, tag, text = "", className = "") {
	return parent.appendChild(Object.assign(document.createElement(tag), { textContent: text, className }));
}

const number = value => value.toLocaleString("en");
const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;

function scaled(value, base, units) {
	let at = 0;

	for (; value >= base && at < units.length - 1; at++)
		value /= base;
	return `${at && value < 100 ? value.toPrecision(3) : Math.round(value)} ${units[at]}`;
}

const duration = ns => scaled(ns, 1000, ["ns", "us", "ms", "s"]);
const size = bytes => scaled(bytes, 1024, ["B", "KiB", "MiB", "GiB", "TiB"]);
