// The bar at the foot of the window, which says all that is known of the selection.

const HINT =
  "Select an op, module, event or line to find it in the other panes. Arrow keys move, " +
  "Enter or a double click zooms to a box, 0 zooms out, / searches and Escape clears.";

// A line of facts. Each is an element, or a label and a value that may be absent.
function facts(...items) {
  const made = items.map((item) => !Array.isArray(item)
    ? item
    : item[1] && element("span", {}, element("span", { class: "muted" }, `${item[0]} `), item[1]));
  return element("p", {}, ...made);
}

const matchFact = (match) =>
  match && element("span", { title: match.meaning }, swatch(match.colour), match.name);

function listMembers({ members, memberCount, match }) {
  if (!memberCount) return null;
  const noun = counted(memberCount, "node");
  const lines = members.map(({ name, op, module, file, line }) =>
    facts(element("span", {}, name), ["op", op], ["module", module],
      ["line", file && `${baseName(file)}:${line}`]));
  const more = memberCount - members.length;
  return element("details", {},
    element("summary", {}, match.isClaim ? noun : `${noun} in the partition`),
    ...lines, more ? element("p", { class: "muted" }, `and ${grouped(more)} more`) : null);
}

function describeOp(report, op) {
  const calls = op.count / op.runs;
  return [
    facts(element("b", {}, op.name), matchFact(op.match), ["module", op.module],
      ["line", op.source], ["backend", op.backend],
      ["method", report.methods.length > 1 && op.method], ["input", op.shape],
      ["work", op.flops > 0 && `${quantity(op.flops, "FLOP")} at ${rateOf(op)}`],
      ["reads and writes", op.bytes > 0 && quantity(op.bytes, "B")],
      ["kernels", op.kernels.slice(0, 6).join("; ")]),
    facts(
      ["self per run", `${opTime(op)}, ${percent(op.self, report.total(op.unit))}`],
      ["with children", op.total > op.self && amount(op.total / op.runs, op.unit)],
      ["events per run", String(Number(calls.toFixed(2)))],
      [op.runs > 1 ? "over the runs" : "over its events", op.spread && spellSpread(op)],
      listMembers(op)),
  ];
}

function describeEvent({ site, crowd, start, length, self, unit, measured, metadata }) {
  if (!site) {
    const title = element("b", {}, counted(crowd, "short event"));
    return [facts(title, ["within", amount(length, unit)])];
  }
  const { op, match, instruction } = site;
  return [
    facts(element("b", {}, site.name), matchFact(match), ["op", match.isClaim && op?.name],
      ["module", op?.module], ["line", op?.source], ["backend", site.backend]),
    facts(["duration", amount(length, unit)], ["self", amount(self, unit)],
      ["start", measured ? amount(start, unit) : "not measured"],
      ["instruction", instruction >= 0 && String(instruction)], ["metadata", metadata]),
  ];
}

function describeModule(report, module) {
  const share = (time) => percent(time, module.length);
  return [
    facts(element("b", {}, module.path), ["time", moduleTime(module)],
      ["share", percent(module.length, report.total(module.unit))],
      ["rows", grouped(module.ops.length)]),
    facts(...[...module.backends].slice(0, 16).map(([name, time]) =>
      element("span", {}, swatch(report.colour(name)), `${name} ${share(time)}`))),
  ];
}

function describeLine({ file, number, ops, fused }) {
  const names = (some) => [...new Set([...some].map((op) => op.name))].slice(0, 12).join(", ");
  return [
    facts(element("b", {}, `${file.path}:${number}`), ["time per run", timeOfOps(ops).join(" and ")]),
    facts(["ops", names(ops)], ["fused into", names(fused)]),
  ];
}

function showDetails(report, selection) {
  const { op, event, module, line, finding } = selection ?? {};
  const lines = op ? describeOp(report, op)
    : event ? describeEvent(event)
    : module ? describeModule(report, module)
    : line ? describeLine(line)
    : finding ? [facts(element("b", {}, finding.code), ["try", finding.advice])]
    : [element("p", { class: "muted" }, HINT)];
  byId("details").replaceChildren(...lines);
  byId("clear").hidden = !selection;
}
