// The top of the page, and the counters at its foot.

function showTitle(report) {
  const [hasMap, name] = report.data.model;
  const { texts, more } = report.notes(report.data.traces);
  const traces = texts.length > 3 ? counted(texts.length + more, "trace") : texts.join(", ");
  const title = report.strings[name] ?? traces;
  document.title = `${title} · dhmap report`;
  byId("model").textContent = title;
  byId("traces").textContent = ["dhmap report", name && traces, !hasMap && "no map given"]
    .filter(Boolean).join(" · ");
}

function showFigures(report) {
  const add = (term, value, aside) =>
    byId("figures").append(element("div", {},
      element("dt", {}, term),
      element("dd", {}, value, aside && " ", aside && element("small", {}, aside))));
  const time = (value) => amount(value, report.unit);
  const several = report.methods.length > 1;
  if (!several && report.methods[0]?.name) add("Method", report.methods[0].name);
  add("Runs", grouped(report.data.runCount));
  for (const { name, runs, mean, min, max } of report.methods) {
    const term = several ? `A run of ${name ?? "unknown"} (${grouped(runs)})` : "Time per run";
    add(term, time(mean), runs > 1 && `${time(min)} to ${time(max)}`);
  }
  const [unit, loading] = report.data.loading;
  if (loading) add("Loading, apart", amount(loading, unit));
}

function showMatches(report) {
  for (const { unit, total, accounted } of report.totals) {
    const share = (match) => percent(accounted[match.rank], total);
    const title = (match) => `${match.meaning}: ${amount(accounted[match.rank], unit)} in all`;
    const parts = MATCHES.filter((match) => accounted[match.rank]).map((match) =>
      element("span", {
        title: title(match),
        style: { flex: `${(100 * accounted[match.rank]) / total} 0 1px`, background: match.colour },
      }));
    const keys = MATCHES.map((match) =>
      element("li", { title: title(match) },
        swatch(match.colour), `${match.name} `, element("b", {}, share(match))));
    const which = report.totals.length > 1 &&
      element("li", { class: "muted" }, `of ${UNITS[unit].name}`);
    byId("matches").append(
      element("div", { class: "match-bar", "aria-hidden": "true" }, ...parts),
      element("ul", { class: "legend", "aria-label": "How time was matched" }, ...keys, which));
  }
}

function showWarnings(report) {
  const { texts, more } = report.notes(report.data.warnings);
  if (more) texts.push(`${grouped(more)} more are in the JSON report`);
  if (report.ops.some((op) => op.isRest))
    texts.push("the smallest ops share one row, whose time is in no module or line");
  const advice = report.notes(report.data.advice).texts;
  const line = (lead) => (text) => element("p", {}, element("b", {}, lead), text);
  byId("warnings").hidden = !texts.length && !advice.length;
  byId("warnings").append(...texts.map(line("Warning: ")), ...advice.map(line("Note: ")));
}

function showReadings(report) {
  const { readings, readingCount } = report.data;
  const cut =
    readingCount > readings.length ? `; ${readings.length} of ${grouped(readingCount)}` : "";
  byId("readings-pane").hidden = !readings.length;
  byId("readings-note").textContent = `means of each reading, never added to time${cut}`;
  for (const [unit, name, kind, backend, mean] of readings) {
    const about = [kind, backend].map((id) => report.strings[id]).filter(Boolean).join(", ");
    byId("readings").append(element("div", {},
      element("dt", {}, report.strings[name], " ", element("span", { class: "muted" }, about)),
      element("dd", {}, amount(mean, unit))));
  }
}

function showSummary(report) {
  for (const show of [showTitle, showFigures, showMatches, showWarnings, showReadings])
    show(report);
}
