// Small helpers for pages. Text is only ever added as text.

export const byId = (id) => document.getElementById(id);
export const givenData = () => JSON.parse(byId("data").textContent);

export function make(name, properties = {}, ...children) {
  const element = Object.assign(document.createElement(name), properties);
  element.append(...children);
  return element;
}

export const rowsOf = (lines) =>
  lines.map((cells) => make("tr", {}, ...cells.map((cell) => make("td", {}, cell))));
export const percent = (share) => `${Math.round(100 * share)}%`;

export function say(message = "") {
  byId("message").textContent = message;
}

export function checkbox(label, checked, onChange) {
  const input = make("input", {
    type: "checkbox",
    checked,
    onchange: () => onChange(input.checked),
  });
  return make("label", {}, input, label);
}

export const toggled = (items, item, isIn) => [
  ...items.filter((other) => other !== item),
  ...(isIn ? [item] : []),
];

export function options(select, pairs, value) {
  select.replaceChildren(
    ...pairs.map(([own, label]) => new Option(label, own, false, own === value)),
  );
}
