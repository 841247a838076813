// The view is kept after the # of the page's address, so that it can be reloaded and shared.

const LISTS = { curves: "curve", tracks: "track" };
const NUMBERS = ["top", "base", "scale"];
const SWITCHES = ["patterns", "levels"];

const given = (hash = location.hash) => new URLSearchParams(hash.slice(1));
const numberFrom = (text) => (text?.trim() ? Number(text) : Number.NaN);

export function viewInAddress(hash) {
  const [address, view] = [given(hash), {}];
  for (const name of NUMBERS)
    if (Number.isFinite(numberFrom(address.get(name)))) view[name] = Number(address.get(name));
  if (!(view.scale > 0)) delete view.scale;
  for (const name of SWITCHES) if (address.has(name)) view[name] = address.get(name) === "on";
  for (const [name, key] of Object.entries(LISTS))
    if (address.has(key)) view[name] = address.getAll(key).filter(Boolean);
  if (address.get("hang")) view.hang = address.get("hang");
  for (const [key, value] of address) {
    const ends = value.split("_").map(numberFrom);
    const isScale = key.startsWith("ends.") && ends.length === 2 && ends.every(Number.isFinite);
    if (isScale) view.scales = { ...view.scales, [key.slice("ends.".length)]: ends };
  }
  return view;
}

/** Pairs of field and well. One field stands for all the wells. */
export function wellsInAddress() {
  const fields = given().getAll("field");
  return given()
    .getAll("well")
    .map((name, at) => [fields[at] ?? fields[0], name]);
}

/** `wells` are those of a panel, each with its `field` and `name`. */
export function addressOf(view, wells = []) {
  const address = new URLSearchParams();
  const fields = wells.map((well) => well.field);
  for (const field of new Set(fields).size > 1 ? fields : fields.slice(0, 1))
    address.append("field", field);
  for (const well of wells) address.append("well", well.name);
  for (const name of ["hang", ...NUMBERS])
    if (view[name] !== undefined) address.set(name, view[name]);
  for (const name of SWITCHES) if (name in view) address.set(name, view[name] ? "on" : "off");
  for (const [name, key] of Object.entries(LISTS)) {
    for (const value of view[name]?.length === 0 ? [""] : (view[name] ?? []))
      address.append(key, value);
  }
  for (const [name, ends] of Object.entries(view.scales ?? {}))
    address.set(`ends.${name}`, ends.join("_"));
  return `#${address}`;
}

let waiting;

/** Browsers limit how often an address may change, so a gesture's is written when it pauses. */
export function remember(address, isGesture = false) {
  clearTimeout(waiting);
  if (location.protocol === "about:") return; // a notebook's cell has no address
  if (isGesture) waiting = setTimeout(remember, 120, address);
  else history.replaceState(null, "", address);
}
