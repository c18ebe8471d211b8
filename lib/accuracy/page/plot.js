// SQNR in source order, above a strip of the modules that the points lie in.

const MARGIN = { left: 52, right: 16, top: 12, bottom: 46 };
const STRIP_HEIGHT = 22;

const shape = (tag, ...rest) =>
  element(document.createElementNS(byId("plot").namespaceURI, tag), ...rest);

// A point with no error lies on a line of its own at the top, and one with nothing finite at the foot.
function levels(points, limit, height) {
  const known = points.map((point) => point.sqnr_db).filter((value) => value !== null);
  const lowest = Math.max(
    -40,
    known.reduce((a, b) => Math.min(a, b), 0),
  );
  const highest = Math.min(
    180,
    known.reduce((a, b) => Math.max(a, b), limit),
  );
  const step = highest - lowest > 90 ? 40 : highest - lowest > 45 ? 20 : 10;
  const least = Math.floor(lowest / step) * step;
  const most = Math.ceil(highest / step) * step;
  const top = MARGIN.top + (points.some(isExact) ? 20 : 0);
  const foot = height - MARGIN.bottom;
  const y = (value) => foot - ((clamp(value, least, most) - least) / (most - least)) * (foot - top);
  const ticks = [];
  for (let value = least; value <= most; value += step) ticks.push([y(value), String(value)]);
  if (points.some(isExact)) ticks.push([MARGIN.top, "exact"]);
  return { y, ticks, of: (point) => (isExact(point) ? MARGIN.top : y(point.sqnr_db ?? least)) };
}

// Neighbours in the same numbered layer under `scope`, or else in the same child of all that they share.
function stretches(points, scope) {
  const paths = points.map((point) => (point.module ? point.module.split(".") : []));
  const longest = paths.reduce((a, b) => (b.length > a.length ? b : a), []);
  const isShared = (at) => paths.every((path) => path[at] === longest[at]);
  let depth = scope ? scope.split(".").length : 0;
  while (depth + 1 < longest.length && isShared(depth)) depth++;
  const found = [];
  paths.forEach((path, position) => {
    const numbered = path.findIndex((part, at) => at >= depth && /^\d+$/.test(part));
    const parts = path.slice(0, Math.max(numbered, depth) + 1);
    const module = parts.join(".");
    if (found.at(-1)?.module === module) found.at(-1).count++;
    else found.push({ module, label: parts.slice(depth).join("."), first: position, count: 1 });
  });
  return found;
}

function drawModule(stretch, left, width, top, page) {
  const name = visible(stretch.module || "(model)");
  const box = { x: left, y: top, width, height: STRIP_HEIGHT, rx: 3, class: "module" };
  const label = visible(stretch.label) || name;
  const room = Math.floor((width - 6) / 6.2);
  const text = label.length <= room ? label : room > 2 ? `\u2026${label.slice(1 - room)}` : "";
  return [
    shape("rect", { ...box, onclick: () => page.open(stretch.module) }, shape("title", {}, name)),
    shape("text", { x: left + width / 2, y: top + 15, "text-anchor": "middle", class: "label" }, text),
  ];
}

function drawPlot(page) {
  const plot = byId("plot");
  const points = page.shown;
  const { width, height } = plot.getBoundingClientRect();
  const right = width - MARGIN.right;
  const slot = (right - MARGIN.left) / Math.max(1, points.length);
  const x = (position) => MARGIN.left + (position + 0.5) * slot;
  const level = levels(points, page.result.limit_db, height);
  const across = (y, name) => shape("line", { x1: MARGIN.left, x2: right, y1: y, y2: y, class: name });
  const limit = level.y(page.result.limit_db);
  const trace = points.map((point, position) => `${x(position)},${level.of(point)}`).join(" ");
  const parts = [
    ...level.ticks.flatMap(([y, text]) => [
      across(y, "grid"),
      shape("text", { x: MARGIN.left - 8, y: y + 4, "text-anchor": "end" }, text),
    ]),
    across(limit, "limit"),
    shape("text", { x: right, y: limit - 4, "text-anchor": "end" }, `${page.result.precision} limit`),
    shape("polyline", { points: trace, class: "trace" }),
    ...stretches(points, page.scope).flatMap((each) =>
      drawModule(each, MARGIN.left + each.first * slot, each.count * slot, height - 34, page),
    ),
    ...points.map((point, position) => {
      const dot = { cx: x(position), cy: level.of(point), "data-point": point.position };
      const look = point.culprit ? { r: 6, class: "blamed" } : { r: clamp(slot / 2, 1.5, 4) };
      const title = shape("title", {}, `${visible(point.key)}: ${decibels(point)}`);
      return shape("circle", { ...dot, ...look, onclick: () => page.choose(point) }, title);
    }),
  ];
  plot.replaceChildren();
  for (const part of parts) plot.append(part);
}
