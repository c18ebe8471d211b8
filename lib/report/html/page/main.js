// Builds the panes, and handles what belongs to none.

function start() {
  followTheme();
  const report = new Report(JSON.parse(byId("data").textContent));
  showSummary(report);
  showDetails(report, null);
  // This listens first, since its height decides how many rows the panes have in sight.
  report.onSelect((selection) => showDetails(report, selection));
  for (const Pane of [FindingsPane, RatesPane, ModulesPane, TimelinePane, SourcePane, OpsPane])
    new Pane(report);
  byId("fold-label").hidden = report.foldedOps.length === report.ops.length;
  byId("fold").checked = report.isFolded;
  byId("fold").onchange = () => report.fold(byId("fold").checked);
  byId("clear").onclick = () => report.select(null);
  document.onkeydown = (event) => {
    if (event.key === "Escape") report.select(null);
    if (event.key === "/" && event.target !== byId("search")) {
      event.preventDefault();
      byId("search").focus();
    }
  };
}

start();
