// The model's source with time beside each line, or without its text, the lines that have time.

// Each unit's time per run, which are never added together.
function timeOfOps(ops) {
  const units = [...new Set(ops.map((op) => op.unit))];
  return units.map((unit) => amount(sum(ops, (op) => (op.unit === unit ? op.time : 0)), unit));
}

const blankLine = (file, number) => ({ file, number, ops: [], fused: new Set(), self: 0 });

class SourcePane {
  constructor(report) {
    this.report = report;
    this.files = this.gatherFiles();
    this.list = new List(byId("source"), {
      rowHeight: 20,
      draw: (line) => this.draw(line),
      choose: (line) => {
        const ops = [...line.ops, ...line.fused];
        report.select(ops.length ? { pane: this, ops, line } : null);
      },
    });
    const picker = byId("file");
    picker.append(...this.files.map((file, at) => new Option(this.nameOf(file), at)));
    picker.onchange = () => this.show(this.files[picker.value]);
    report.onSelect((selection) => this.highlight(selection));
    byId("source-pane").hidden = !this.files.length;
    if (this.files.length) this.show(this.files[0]);
  }

  // A fused group's time is on its first op's line. Its other ops' lines only point at it.
  gatherFiles() {
    const files = new Map();
    const lineOf = ({ file: path, line: number }) => {
      const file = obtain(files, path, () => ({ path, lines: new Map(), self: 0 }));
      return obtain(file.lines, number, () => blankLine(file, number));
    };
    const ops = this.report.ops.filter((op) => op.file);
    for (const op of ops) {
      const line = lineOf(op);
      line.ops.push(op);
      line.self += op.unit === this.report.unit ? op.self : 0;
      line.file.self += op.unit === this.report.unit ? op.self : 0;
    }
    for (const op of ops)
      for (const member of op.members)
        if (files.has(member.file) && lineOf(member) !== lineOf(op)) lineOf(member).fused.add(op);
    for (const { path, text, problem } of this.report.data.files)
      Object.assign(files.get(visible(path)) ?? {}, { text, problem });
    return [...files.values()].sort((a, b) => b.self - a.self);
  }

  nameOf(file) {
    this.baseNames ??= this.files.reduce((counts, { path }) =>
      counts.set(baseName(path), (counts.get(baseName(path)) ?? 0) + 1), new Map());
    const name = this.baseNames.get(baseName(file.path)) > 1 ? file.path : baseName(file.path);
    return `${name} · ${percent(file.self, this.report.total(this.report.unit))}`;
  }

  linesOf(file) {
    if (!file.text) return [...file.lines.values()].sort((a, b) => a.number - b.number);
    return file.text.replace(/\r?\n$/, "").split(/\r?\n/).map((code, at) =>
      Object.assign(file.lines.get(at + 1) ?? blankLine(file, at + 1), { code }));
  }

  show(file) {
    const lines = this.linesOf(file);
    this.file = file;
    this.hottest = largest(lines, (line) => line.self);
    byId("file").value = this.files.indexOf(file);
    byId("file").title = file.path;
    byId("source-note").hidden = Boolean(file.text);
    byId("source-note").textContent = file.problem
      ? `${file.path} is not embedded: ${file.problem}.`
      : "Make the report with --source-root DIR to see the code of these lines.";
    this.list.show(lines);
    this.list.reveal(lines.findIndex((line) => line.ops.length && line.self === this.hottest));
  }

  isLit(line) {
    const { selection } = this;
    return Boolean(selection) && [...line.ops, ...line.fused].some((op) => selection.ops.has(op));
  }

  draw(line) {
    const times = timeOfOps(line.ops);
    const ops = [...line.ops, ...line.fused];
    const heat = percent(line.self, this.hottest);
    const code = line.code ?? [...new Set(ops.slice(0, 20).map((op) => brief(op.name)))].join(", ");
    const cell = (name, text, more = {}) =>
      element("div", { class: name, role: "gridcell", ...more }, text);
    const background = `linear-gradient(to left, var(--heat) ${heat}, transparent ${heat})`;
    const classes = `${ops.length ? "timed" : ""} ${this.isLit(line) ? "lit" : ""}`;
    return element("div", { class: classes },
      times.length
        ? cell("time", times[0] + (times[1] ? "+" : ""), {
          title: times.join(" and "),
          style: { background },
        })
        : cell("time muted", ops.length ? "fused" : "", {
          title: ops.length ? "Its time is on the line of its group's first op" : null,
        }),
      cell("number", line.number),
      cell(line.code === undefined ? "code muted" : "code", visible(code)));
  }

  highlight(selection) {
    this.selection = selection;
    const ops = selection && selection.pane !== this ? [...selection.ops] : [];
    const lead = ops.find((op) => op.file === this.file?.path) ?? ops.find((op) => op.file);
    if (!lead) return this.list.paint();
    if (lead.file !== this.file.path) this.show(this.files.find((file) => file.path === lead.file));
    this.list.reveal(this.list.items.findIndex((line) => line.number === lead.line));
  }
}
