// The table of ops and fused groups.

const opTime = (op) => `${op.estimate ? "~" : ""}${amount(op.time, op.unit)}`;

function spellSpread({ spread, unit }) {
  return Object.entries(spread).map(([name, value]) => `${name} ${amount(value, unit)}`).join(", ");
}

// A line from least to most, a box from p10 to p90 and a mark at the median, from zero to the most.
function plotSpread(op) {
  if (!op.spread?.max) return null;
  const { min, p10, median, p90, max } = op.spread;
  const part = (name, from, to) =>
    element("span", {
      class: name,
      style: { left: `${(98 * from) / max}%`, width: `${(98 * (to - from)) / max}%` },
    });
  return element("div", { class: "plot", role: "img", "aria-label": spellSpread(op) },
    part("range", min, max), part("middle", p10, p90), part("median", median, median));
}

class OpsPane {
  constructor(report) {
    this.report = report;
    this.columns = this.chooseColumns();
    this.list = new List(byId("ops"), {
      rowHeight: 26,
      head: this.makeHead(),
      draw: (op) => this.draw(op),
      choose: (op) => report.select({ pane: this, ops: partsOf(op), op }),
    });
    byId("search").oninput = () => this.filter();
    byId("search").onkeydown = (event) => this.leaveSearch(event);
    report.onSelect((selection) => this.highlight(selection));
    report.onFold(() => this.sort());
    this.sortBy(this.columns.find((column) => column.name === "time"));
  }

  // Columns sort by `text`, or where they have one by `number`, largest first.
  chooseColumns() {
    const { report } = this;
    const some = (key) => report.ops.some((op) => op[key]);
    const share = (op) => percent(op.self, report.total(op.unit));
    return [
      {
        name: "name", title: "Op", tip: (op) => op.name,
        text: (op) => brief(op.name) + (op.repeats > 1 ? ` ×${op.repeats}` : ""),
        mark: (op) => report.stripes(op.backends),
      },
      report.methods.length > 1 && { name: "method", title: "Method", text: (op) => op.method },
      some("module") && {
        name: "module", title: "Module", text: (op) => op.module, draw: (op) => modulePath(op.module),
      },
      some("source") && { name: "line", title: "Line", text: (op) => op.source },
      some("shape") && { name: "shape", title: "Input", text: (op) => op.shape },
      some("kernel") && {
        name: "kernel", title: "Kernel", text: (op) => op.kernel, tip: (op) => op.kernels.join("\n"),
      },
      { name: "backend", title: "Backend", text: (op) => op.backend },
      {
        name: "match", title: "Match", text: (op) => op.match?.name,
        tip: (op) => op.match?.meaning, mark: (op) => op.match?.colour,
      },
      { name: "time", title: "Self/run", text: opTime, number: (op) => op.time },
      { name: "share", title: "Share", text: share, number: (op) => op.self },
      some("flops") && {
        name: "rate", title: "Rate", text: rateOf, number: (op) => op.flops / op.time || -1,
        tip: (op) => (op.flops ? `${quantity(op.flops, "FLOP")} per run` : null),
      },
      some("spread") && {
        name: "spread", title: "Spread", draw: plotSpread,
        help: "Least, p10 to p90, median and most, over the runs or a lone run's events.\n" +
          "Sorts by p90 less p10.",
        tip: (op) => op.spread && spellSpread(op),
        number: (op) => (op.spread ? op.spread.p90 - op.spread.p10 : -1),
      },
    ].filter(Boolean);
  }

  makeHead() {
    for (const column of this.columns) {
      const properties = { type: "button", title: column.help };
      column.header = element("div", { class: column.name, role: "columnheader" },
        element("button", { ...properties, onclick: () => this.sortBy(column) }, column.title));
    }
    const headers = this.columns.map((column) => column.header);
    return element("div", { class: "head", role: "row" }, ...headers);
  }

  draw(op) {
    const cells = this.columns.map(({ name, text, tip = text, mark, draw }) =>
      element("div", { class: name, role: "gridcell", title: tip(op) },
        mark?.(op) && swatch(mark(op)), draw ? draw(op) : element("bdi", {}, text(op))));
    return element("div", { class: isAmong(op, this.selection?.ops) ? "lit" : "" }, ...cells);
  }

  sortBy(column) {
    this.descending = column === this.sorter ? !this.descending : Boolean(column.number);
    this.sorter?.header.removeAttribute("aria-sort");
    this.sorter = column;
    column.header.setAttribute("aria-sort", this.descending ? "descending" : "ascending");
    this.sort();
  }

  sort() {
    const column = this.sorter;
    const sign = this.descending ? -1 : 1;
    const collate = new Intl.Collator("en", { numeric: true }).compare;
    const keyOf = column.number ?? column.text;
    const keyed = this.report.rows.map((op) => ({ op, key: keyOf(op) ?? "" }));
    // Units are ranked among their like, and what has no value comes last either way.
    const compare = column.number
      ? (a, b) => a.op.unit - b.op.unit || sign * (a.key - b.key)
      : (a, b) => !a.key - !b.key || sign * collate(a.key, b.key);
    keyed.sort((a, b) => a.op.isRest - b.op.isRest || compare(a, b));
    this.sorted = keyed.map(({ op }) => op);
    this.filter();
  }

  static searchText(op) {
    const own = [op.name, op.method, op.module, op.source, op.backend, op.match?.name, op.shape];
    const members = op.match?.isClaim ? op.members : [];
    const nodes = members.flatMap((member) => [member.name, member.op, member.module]);
    return [...own, ...nodes, ...op.events, ...op.kernels].join("\n").toLowerCase();
  }

  filter() {
    const words = byId("search").value.toLowerCase().split(/\s+/).filter(Boolean);
    if (words.length) for (const op of this.sorted) op.searchText ??= OpsPane.searchText(op);
    const found = this.sorted.filter((op) => words.every((word) => op.searchText.includes(word)));
    const all = counted(this.sorted.length, "row");
    byId("ops-note").textContent = words.length ? `${grouped(found.length)} of ${all}` : all;
    this.list.show(found);
  }

  leaveSearch(event) {
    if (event.key !== "ArrowDown" && event.key !== "Enter") return;
    event.preventDefault();
    byId("ops").focus();
    if (this.list.items.length) this.list.moveTo(0);
  }

  highlight(selection) {
    this.selection = selection;
    if (!selection?.ops.size || selection.pane === this) return this.list.paint();
    const firstLit = () => this.list.items.findIndex((op) => isAmong(op, selection.ops));
    if (firstLit() < 0) {
      byId("search").value = ""; // the search hides all that was chosen
      this.filter();
    }
    this.list.reveal(firstLit());
  }
}
