// The verdict, the table of points, the source and the details of the chosen point.

const isExact = (point) => point.sqnr_db === null && point.compared > 0;
const decibels = (point) => (isExact(point) ? "exact" : (point.sqnr_db?.toFixed(1) ?? ""));
const figure = (value) => (value === null ? "" : String(Number(value.toPrecision(3))));
const lineOf = (point) => Number(point.source.split(":").pop());
const titleOf = (point) =>
  visible([point.op && brief(point.op), point.module || "the model"].filter(Boolean).join(" in "));

function showVerdict(page) {
  const { result } = page;
  const verdict = result.verdict ?? "one side";
  byId("verdict").textContent = verdict[0].toUpperCase() + verdict.slice(1);
  byId("verdict").className = result.verdict ?? "";
  const basis = [counted(result.points.length, "point"), counted(result.runs, "run")];
  if (page.isCompared) basis.push(`judged as ${result.precision}`);
  if (result.verdict === "inconclusive") basis.unshift(visible(result.doubt));
  byId("basis").textContent = basis.join(", ");
  byId("culprits").hidden = !result.culprits.length;
  for (const point of result.points.filter((each) => each.culprit)) {
    const { reason, span } = point.culprit;
    const place = visible(point.source ?? point.key);
    const choose = element("button", { type: "button", onclick: () => page.choose(point) }, place);
    const before = "Not compared, and so perhaps at fault (dhmap.tap shows all but fused ops): ";
    const doubt = span.length > 0 && element("p", { class: "note" }, before, visible(span.join(", ")));
    byId("culprits").append(element("li", {}, choose, `${titleOf(point)}: ${visible(reason)}`, doubt));
  }
  const listed = (title, keys) => (keys.length ? [`${title}: ${keys.join(", ")}`] : []);
  showLines("warnings", [...result.warnings, ...listed("Missing from a buffer", result.missing)]);
  showLines("notes", [...result.notes, ...listed("With no counterpart", result.unpaired)]);
}

function showLines(id, lines) {
  byId(id).hidden = !lines.length;
  for (const line of lines) byId(id).append(element("p", {}, visible(line)));
}

function columnsOf(page) {
  const methods = new Set(page.result.points.map((point) => point.method));
  const compared = [
    ["SQNR dB", decibels],
    ["cosine", (point) => point.cosine?.toFixed(4) ?? ""],
    ["max error", (point) => figure(point.max_abs_error)],
  ];
  const range = [
    ["min", (point) => figure(point.min)],
    ["max", (point) => figure(point.max)],
  ];
  const figures = [
    ...(page.isCompared ? compared : range),
    ["NaN", (point) => (point.nan ? grouped(point.nan) : "")],
    ["Inf", (point) => (point.inf ? grouped(point.inf) : "")],
  ];
  return [
    ...(methods.size > 1 ? [["method", (point) => point.method]] : []),
    ["module", (point) => point.module || "(model)", "long"],
    ["op", (point) => brief(point.op ?? ""), "short"],
    ["source", (point) => point.source ?? ""],
    ["type", (point) => point.dtype],
    ...figures.map((column) => [...column, "figure"]),
  ];
}

function rowOf(page, point, cells) {
  const properties = { "data-point": point.position, class: point.culprit ? "blamed" : null };
  return element("tr", { ...properties, onclick: () => page.choose(point) }, ...cells);
}

function showPoints(page) {
  const columns = columnsOf(page);
  const titles = columns.map(([title, , look]) => element("th", { class: look }, title));
  const body = element("tbody");
  for (const point of page.shown) {
    const cells = columns.map(([, text, look]) =>
      element("td", { class: look }, element("bdi", {}, visible(text(point)))),
    );
    body.append(rowOf(page, point, cells));
  }
  const head = element("thead", {}, element("tr", {}, ...titles));
  byId("points").replaceChildren(element("table", {}, head, body));
  byId("ops-note").textContent = page.scope ? `in ${visible(page.scope)}` : "in source order";
}

// A line stands for its culprit, or else for its worst point.
function pointsByLine(page, file) {
  const rank = (point) => (point.culprit ? -Infinity : (point.sqnr_db ?? Infinity));
  const lines = new Map();
  for (const point of page.shown.filter((each) => each.file === file)) {
    const rival = lines.get(lineOf(point));
    if (!rival || rank(point) < rank(rival)) lines.set(lineOf(point), point);
  }
  return lines;
}

function showSource(page, chosen) {
  const text = page.texts.get(chosen.file)?.split(/\r\n|\r|\n/);
  const lines = chosen.file ? pointsByLine(page, chosen.file) : new Map();
  if (chosen.file) lines.set(lineOf(chosen), chosen);
  const numbers = text ? text.map((_, at) => at + 1) : [...lines.keys()].sort((a, b) => a - b);
  const body = element("tbody");
  for (const number of numbers) {
    const point = lines.get(number);
    const cells = [
      element("td", { class: "figure" }, point && decibels(point)),
      element("td", { class: "figure muted" }, number),
      element("td", {}, text ? visible(text[number - 1]) : titleOf(point)),
    ];
    body.append(point ? rowOf(page, point, cells) : element("tr", {}, ...cells));
  }
  byId("source").replaceChildren(element("table", {}, body));
  byId("file").textContent = chosen.file ? visible(baseName(chosen.file)) : "";
  byId("source-note").hidden = Boolean(text);
  byId("source-note").textContent = chosen.file
    ? "Give --source-root to put the model's source in the page."
    : "This point has no line.";
}

function showDetails(point) {
  const facts = [
    `${point.dtype} [${point.shape.join(", ")}]`,
    point.min !== null && `from ${figure(point.min)} to ${figure(point.max)}`,
    point.compared > 0 && `${grouped(point.compared)} compared`,
    point.mse !== null && `MSE ${figure(point.mse)}`,
    point.mismatched > 0 && `${grouped(point.mismatched)} differ`,
    point.test_key && `${visible(point.test_key)} in the test`,
  ];
  const spans = facts.filter(Boolean).map((fact) => element("span", { class: "muted" }, fact));
  byId("details").replaceChildren(element("p", {}, element("b", {}, visible(point.key)), ...spans));
}
