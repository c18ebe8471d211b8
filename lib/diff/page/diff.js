// Shows a diff's JSON: each method's change, and then the rows, with the largest change first.

const MOST_ROWS = 1000;

const unitOf = (change) => ["ns", "cycles", "ticks"].indexOf(change.unit);
const timeOf = (change, side) => (change[side] === null ? "–" : amount(change[side], unitOf(change)));
const signed = (value, text) => (value > 0 ? "+" : value < 0 ? "−" : "") + text;
const percentOf = (change) =>
  change.percent === null ? "" : signed(change.percent, percent(Math.abs(change.percent), 100));
const verdictOf = (change) => (change.within_noise && change.change ? "noise" : change.trend);
const plainText = (text) => visible(text ?? "");

function showMethods(diff) {
  for (const method of diff.methods)
    byId("figures").append(element("div", {},
      element("dt", {}, `${plainText(method.method)}, ${diff.stat} of ${method.old_runs} and ${method.new_runs} runs`),
      element("dd", {}, `${timeOf(method, "old")} → ${timeOf(method, "new")} `,
        element("span", { class: method.trend }, percentOf(method)), " ",
        element("small", {}, verdictOf(method)))));
}

// A bar from the middle, to the right for more time.
function drawBar(row, most) {
  const width = most ? (50 * Math.abs(row.change)) / most : 0;
  const style = { left: `${row.change < 0 ? 50 - width : 50}%`, width: `${width}%` };
  return element("div", { class: row.trend }, element("span", { style }));
}

function chooseColumns(diff) {
  const some = (key) => diff.rows.some((row) => row[key]);
  const most = (unit) => largest(diff.rows, (row) => (row.unit === unit ? Math.abs(row.change) : 0));
  const scales = new Map();
  const backends = (row) => [...new Set([row.old_backend ?? "–", row.new_backend ?? "–"])].join(" → ");
  return [
    [diff.by[0].toUpperCase() + diff.by.slice(1), "", (row) =>
      diff.by === "module" ? modulePath(plainText(row.name)) : brief(plainText(row.name))],
    diff.methods.length > 1 && ["Method", "muted", (row) => plainText(row.method)],
    diff.by === "op" && some("module") && ["Module", "muted module", (row) => modulePath(plainText(row.module))],
    some("source") && ["Line", "muted where", (row) => plainText(row.source)],
    (some("old_backend") || some("new_backend")) &&
      ["Backend", "muted where", (row) => plainText(backends(row)).replace(/^–$/, "")],
    ["Old/run", "figure", (row) => timeOf(row, "old")],
    ["New/run", "figure", (row) => timeOf(row, "new")],
    ["Change", "figure", (row) => signed(row.change, amount(Math.abs(row.change), unitOf(row)))],
    ["%", "figure", percentOf],
    ["", "bar", (row) => drawBar(row, obtain(scales, row.unit, () => most(row.unit)))],
    ["Verdict", "verdict", (row) => element("span", { class: row.trend }, verdictOf(row))],
  ].filter(Boolean);
}

function showRows(diff, columns) {
  const words = byId("search").value.toLowerCase().split(/\s+/).filter(Boolean);
  const found = diff.rows.filter((row) => {
    const text = [row.name, row.method, row.module, row.source, row.trend].join("\n").toLowerCase();
    return words.every((word) => text.includes(word));
  });
  const shown = found.slice(0, MOST_ROWS);
  const all = counted(diff.rows.length, "row");
  byId("changes-note").textContent =
    shown.length < diff.rows.length ? `${grouped(shown.length)} of ${all}` : all;
  const drawRow = (row) => element("tr", { title: plainText(`${row.name} ${row.module ?? ""}`) },
    ...columns.map(([, name, draw]) => element("td", { class: name }, draw(row))));
  byId("changes").replaceChildren(
    element("thead", {}, element("tr", {},
      ...columns.map(([title, name]) => element("th", { class: name }, title)))),
    element("tbody", {}, ...shown.map(drawRow)));
}

function start() {
  followTheme();
  const [diff, oldName, newName, gate] = JSON.parse(byId("data").textContent);
  byId("sides").textContent = plainText(`${oldName} → ${newName}`);
  byId("about").textContent = `dhmap diff · by ${diff.by}`;
  byId("gate").textContent = gate;
  byId("gate").className = diff.regressed ? "slower" : "";
  showMethods(diff);
  byId("warnings").hidden = !diff.warnings.length;
  byId("warnings").append(...diff.warnings.map((text) =>
    element("p", {}, element("b", {}, "Warning: "), plainText(text))));
  const columns = chooseColumns(diff);
  byId("search").oninput = () => showRows(diff, columns);
  showRows(diff, columns);
}

start();
