// Elements and numbers. Users' text only ever becomes text nodes and attribute values.

const byId = (id) => document.getElementById(id);

function element(tag, properties = {}, ...children) {
  const made = typeof tag === "string" ? document.createElement(tag) : tag;
  for (const [key, value] of Object.entries(properties)) {
    if (key === "style") Object.assign(made.style, value);
    else if (key.startsWith("on")) made[key] = value;
    else if (value !== null && value !== undefined) made.setAttribute(key, value);
  }
  made.append(...children.filter((child) => child || child === 0));
  return made;
}

const swatch = (colour) => element("span", { class: "swatch", style: { background: colour } });
const clamp = (value, least, most) => Math.max(least, Math.min(most, value));
const sum = (items, amountOf) => items.reduce((total, item) => total + amountOf(item), 0);
const largest = (items, amountOf) => items.reduce((most, item) => Math.max(most, amountOf(item)), 0);
const baseName = (path) => path.split(/[\\/]/).pop();

// The map's value for the key, which `make` supplies the first time.
function obtain(map, key, make) {
  if (!map.has(key)) map.set(key, make());
  return map.get(key);
}

// The first position at which `reached` holds, where it then holds for all the rest.
function bisect(items, reached) {
  let low = 0;
  for (let high = items.length; low < high; ) {
    const middle = (low + high) >> 1;
    if (reached(items[middle])) high = middle;
    else low = middle + 1;
  }
  return low;
}

// Control characters, and marks that reorder their neighbours, are shown and not obeyed.
function visible(text) {
  return text.replace(
    // biome-ignore lint/suspicious/noControlCharactersInRegex: these are what must be spelled out.
    /[\x00-\x08\x0a-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]/g,
    (mark) => {
      const code = mark.charCodeAt(0).toString(16);
      return code.length > 2 ? `\\u${code}` : `\\x${code.padStart(2, "0")}`;
    },
  );
}

// In the order of dhm_unit.
const UNITS = [
  { name: "time", steps: ["ns", "µs", "ms", "s"] },
  { name: "cycles", steps: ["cyc", "kcyc", "Mcyc", "Gcyc"] },
  { name: "ticks", steps: ["tick", "ktick", "Mtick", "Gtick"] },
  { name: "bytes", steps: ["B", "kB", "MB", "GB"] },
  { name: "count", steps: ["", "k", "M", "G"] },
];

// Three digits, or as many as tell values `precision` apart.
function amount(value, unit, precision = 0) {
  let step = 0;
  while (step < 3 && value >= 999.5 * 1000 ** step) step++;
  const size = value / 1000 ** step;
  let decimals = size >= 99.95 || (!step && Number.isInteger(size)) ? 0 : size >= 9.995 ? 1 : 2;
  if (precision) decimals = clamp(Math.ceil(3 * step - Math.log10(precision) - 1e-9), 0, 9);
  return `${size.toFixed(decimals)} ${UNITS[unit].steps[step]}`.trim();
}

// Likewise for a count of anything, as in "236 MFLOP".
function quantity(value, suffix) {
  const step = clamp(Math.floor(Math.log10(value * 1.0005) / 3), 0, 4);
  return `${Number((value / 1000 ** step).toPrecision(3))} ${["", "k", "M", "G", "T"][step]}${suffix}`;
}

const percent = (part, whole) => `${(whole ? (100 * part) / whole : 0).toFixed(1)}%`;
const grouped = (number) => number.toLocaleString("en-US");
const counted = (number, noun) => `${grouped(number)} ${noun}${number === 1 ? "" : "s"}`;

// Nearly every op starts with "aten.", which takes room from the rest.
const brief = (ops) => ops.replace(/(^| )aten\./g, "$1");

// A module's path that gives way around its layer's number, which tells its rows apart.
function modulePath(path) {
  const [, head, number, tail] = /^(.*?(?:^|\.))([\d*]+)((?:\..*)?)$/s.exec(path ?? "") ?? [];
  const part = (name, text) => text && element("span", { class: name }, element("bdi", {}, text));
  return element("span", { class: "path" },
    part("start", head), part("index", number), part("end", number ? tail : path));
}

function followTheme() {
  const root = document.documentElement;
  const system = matchMedia("(prefers-color-scheme: dark)");
  const apply = (dark) => {
    root.dataset.theme = dark ? "dark" : "light";
    byId("theme").textContent = dark ? "Light theme" : "Dark theme";
  };
  system.onchange = () => apply(system.matches);
  byId("theme").onclick = () => apply(root.dataset.theme !== "dark");
  apply(system.matches);
}
