// SPDX-License-Identifier: GPL-2.0
// Filters for long tables and for the incidents, sorting, and links to what is folded or filtered out.

const LONG_TABLE = 12; // rows
const UNITS = { ns: 1, us: 1e3, ms: 1e6, s: 1e9, min: 6e10, h: 36e11, KiB: 2 ** 10, MiB: 2 ** 20, GiB: 2 ** 30 };

const searchTexts = new WeakMap();

function searchText(element) {
	if (!searchTexts.has(element)) {
		const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT), pieces = [];

		while (walker.nextNode())
			pieces.push(walker.currentNode.data);
		searchTexts.set(element, pieces.join(" ").replace(/\s+/g, " ").toLowerCase());
	}
	return searchTexts.get(element);
}

// Those that have the phrase, or else all of its words. A number at either end must be whole.
function matching(elements, query) {
	const words = query.toLowerCase().split(/\s+/).filter(Boolean);
	const pattern = text => new RegExp((/^\d/.test(text) ? "(?<![\\w.:-])" : "") +
		text.replace(/[^\w ]/g, "\\$&") + (/\d$/.test(text) ? "(?!\\d)" : ""));
	const having = patterns => elements.filter(each => patterns.every(it => it.test(searchText(each))));
	const found = words.length ? having([pattern(words.join(" "))]) : elements;

	return new Set(found.length ? found : having(words.map(pattern)));
}

function addFilter(bar, label, apply) {
	const search = Object.assign(add(bar, "input"), { type: "search", placeholder: label, ariaLabel: label });
	const shown = add(bar, "output", "", "note");

	bar.parentElement.classList.add("filtered");
	bar.parentElement.addEventListener("input", () => shown.textContent = apply(search.value));
}

function sortKey(cell) {
	const [, digits, unit] = /^>?([\d,]+\.?\d*)\s*(\w*)/.exec(cell?.textContent ?? "") ?? [];

	return digits ? digits.replaceAll(",", "") * (UNITS[unit] ?? 1) : -1;
}

// Numbers fall at the first click, and names rise.
function sortBy(heading, rows) {
	const column = heading.cellIndex, isNumber = heading.classList.contains("n");
	const falls = heading.ariaSort ? heading.ariaSort === "ascending" : isNumber;
	const collator = new Intl.Collator("en", { numeric: true });
	const keys = new Map(rows.map(row =>
		[row, isNumber ? sortKey(row.cells[column]) : row.cells[column]?.textContent ?? ""]));
	const compare = isNumber ? (a, b) => a - b : collator.compare;

	rows.sort((a, b) => compare(keys.get(a), keys.get(b)) * (falls ? -1 : 1));
	rows.forEach((row, at) => (at ? rows[at - 1] : heading.parentElement).after(row));
	for (const each of heading.parentElement.cells)
		each.ariaSort = each !== heading ? null : falls ? "descending" : "ascending";
}

function setUpTable(table) {
	const scroller = table.parentElement, box = document.createElement("div");
	const rows = [...table.rows].slice(1).filter(row => !row.classList.contains("total"));

	scroller.replaceWith(box);
	addFilter(add(box, "div", "", "bar"), "Filter rows", query => {
		const shown = matching(rows, query);

		rows.forEach(row => row.hidden = !shown.has(row));
		return query.trim() ? `${number(shown.size)} of ${number(rows.length)} rows` : "";
	});
	box.append(scroller);
	for (const heading of table.rows[0].cells) {
		const title = heading.textContent;

		heading.replaceChildren();
		add(heading, "button", title).onclick = () => sortBy(heading, rows);
	}
}

function setUpIncidents(list) {
	const groups = [...list.querySelectorAll(".incident")], bar = list.querySelector(".bar");
	const countOf = some => some.reduce((sum, group) => sum + Number(group.dataset.count), 0);

	addFilter(bar, "Filter incidents", query => {
		const leftOut = [...bar.querySelectorAll("[type=checkbox]:not(:checked)")].map(box => box.value);
		const shown = matching(groups.filter(group => !leftOut.includes(group.dataset.kind)), query);

		groups.forEach(group => group.hidden = !shown.has(group));
		return shown.size === groups.length ? "" :
			`${number(shown.size)} of ${counted(groups.length, "group")}, ` +
			`with ${counted(countOf([...shown]), "incident")}`;
	});
}

function clearFilter(filtered) {
	const bar = filtered.querySelector(".bar");

	bar.querySelectorAll("[type=checkbox]").forEach(box => box.checked = true);
	bar.querySelector("[type=search]").value = "";
	filtered.dispatchEvent(new Event("input"));
}

function reveal() {
	const target = document.querySelector(":target"), notice = document.getElementById("no-such-incident");
	const incident = /incident-(\d+)$/.exec(location.hash)?.[1];

	notice.hidden = Boolean(target || !incident);
	if (!notice.hidden) {
		notice.textContent = `Incident ${incident} is not in this report. ${notice.dataset.why}`;
		notice.scrollIntoView({ block: "center" });
	}
	for (let outer = target; outer; outer = outer.parentElement) {
		if (outer.hidden && outer.closest(".filtered"))
			clearFilter(outer.closest(".filtered"));
		if (outer.tagName === "DETAILS")
			outer.open = true;
	}
	target?.scrollIntoView({ block: target.tagName === "TR" ? "center" : "start" });
}

[...document.querySelectorAll(".scroll > table")].filter(table => table.rows.length > LONG_TABLE + 1)
	.forEach(setUpTable);
document.querySelectorAll(".incidents:has(> .bar)").forEach(setUpIncidents);

addEventListener("hashchange", reveal);
// A link to where the page already points raises no hashchange.
addEventListener("click", ({ target }) => target.hash === location.hash && reveal());
addEventListener("load", reveal);
