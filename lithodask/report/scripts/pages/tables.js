// Tables that sort by any column, and long ones that filter.

import { make } from "./dom.js";

const FILTER_FROM = 8; // rows
const NUMBER = /^[-+]?[\d,]*\.?\d+(e[-+]?\d+)?(?=$|[%*\s])/;
const collator = new Intl.Collator("en", { numeric: true });

function sortKey(cell) {
  const text = cell?.textContent.trim() ?? "";
  const number = cell?.classList.contains("name") ? null : text.match(NUMBER);
  return number ? Number(number[0].replaceAll(",", "")) : text.replace(/^[–·]$/, "");
}

// Cells with nothing in them go last either way.
function sortBy(table, heading) {
  const sign = heading.ariaSort === "ascending" ? -1 : 1;
  for (const other of heading.parentElement.cells) other.ariaSort = null;
  heading.ariaSort = sign > 0 ? "ascending" : "descending";
  const keyed = [...table.tBodies[0].rows].map((row) => [
    sortKey(row.cells[heading.cellIndex]),
    row,
  ]);
  const order = (a, b) =>
    typeof a === "number" && typeof b === "number" ? a - b : collator.compare(a, b);
  keyed.sort(([a], [b]) => (a === "") - (b === "") || sign * order(a, b));
  table.tBodies[0].replaceChildren(...keyed.map(([, row]) => row));
}

function addFilter(table) {
  const rows = [...table.tBodies[0].rows];
  const texts = rows.map((row) =>
    [...row.cells]
      .map((cell) => cell.textContent)
      .join("\n")
      .toLowerCase(),
  );
  const [input, count] = [
    make("input", { type: "search", placeholder: "Filter", ariaLabel: "Filter the table" }),
    make("output"),
  ];
  input.oninput = () => {
    const words = input.value.toLowerCase().split(/\s+/);
    rows.forEach((row, at) => {
      row.hidden = !words.every((word) => texts[at].includes(word));
    });
    count.value =
      input.value && `${rows.filter((row) => !row.hidden).length} of ${rows.length} rows`;
  };
  table.parentElement.before(make("p", { className: "filter" }, input, count));
}

export function connectTables() {
  for (const table of document.querySelectorAll("table:has(thead)")) {
    for (const heading of table.tHead.rows[0].cells) {
      if (!heading.textContent.trim()) continue;
      heading.append(
        make("button", { onclick: () => sortBy(table, heading) }, ...heading.childNodes),
      );
    }
    if (table.tBodies[0]?.rows.length >= FILTER_FROM) addFilter(table);
  }
}
