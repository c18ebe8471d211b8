// The icicle: the model, its modules, and their ops at the bottom.

const DEEPEST_MODULE = 64;

function makeBranch(parent, name, path) {
  return { parent, name, path, length: 0, ops: [], branches: new Map(), backends: new Map() };
}

class ModulesPane {
  constructor(report) {
    this.report = report;
    this.chart = new Chart(byId("modules"), {
      label: "Module hierarchy",
      look: (box) => this.look(box),
      state: (box) => this.state(box),
      choose: (box) =>
        report.select({ pane: this, ops: box.ops, op: box.op, module: !box.op && box }),
    });
    for (const [backend, colour] of [...report.colours].slice(0, 16))
      byId("backends").append(element("li", {}, swatch(colour), backend));
    const units = byId("unit");
    units.hidden = report.totals.length < 2;
    units.append(...report.totals.map(({ unit }) => new Option(UNITS[unit].name, unit)));
    units.onchange = () => this.show(Number(units.value));
    report.onSelect((selection) => this.highlight(selection));
    report.onFold(() => this.show(this.unit));
    this.show(report.unit);
  }

  // From the root down to the op's module. As in a report by module, overhead belongs to none.
  branchesOf(root, op) {
    const chain = [root];
    const descend = (name, path) => {
      const parent = chain.at(-1);
      chain.push(obtain(parent.branches, name, () => makeBranch(parent, name, path)));
    };
    if (this.report.methods.length > 1 && !op.isRest)
      descend(op.method ?? "unknown", op.method ?? "unknown");
    const hasModule = op.module && op.match.name !== "overhead";
    const path = (this.report.isFolded && op.folded) || op.module;
    const names = hasModule ? path.split(".", DEEPEST_MODULE) : [];
    for (const [depth, name] of names.entries()) descend(name, names.slice(0, depth + 1).join("."));
    return chain;
  }

  show(unit) {
    const { methods, rows: ops } = this.report;
    const name = methods.length > 1 ? "all methods" : methods[0]?.name ?? "model";
    const root = makeBranch(null, name, name);
    this.unit = unit;
    this.leaves = new Map();
    for (const op of ops.filter((each) => each.unit === unit)) {
      const chain = this.branchesOf(root, op);
      for (const branch of chain) {
        branch.length += op.self;
        branch.ops.push(...partsOf(op));
        for (const [backend, time] of op.backends)
          branch.backends.set(backend, (branch.backends.get(backend) ?? 0) + time);
      }
      const leaf = { parent: chain.at(-1), length: op.self, op, ops: partsOf(op) };
      chain.at(-1).branches.set(op, leaf);
      for (const part of leaf.ops) this.leaves.set(part, leaf);
    }
    const rows = [];
    const place = (box, depth, start) => {
      Object.assign(box, { start, unit, isAllMethods: !depth && methods.length > 1 });
      rows[depth] ??= { boxes: [], extent: root.length || 1, unit };
      rows[depth].boxes.push(box);
      for (const child of [...(box.branches?.values() ?? [])].sort((a, b) => b.length - a.length)) {
        place(child, depth + 1, start);
        start += child.length;
      }
    };
    place(root, 0, 0);
    this.findAncestors();
    this.chart.show(rows);
  }

  look(box) {
    const share = percent(box.length, this.report.total(this.unit));
    if (box.op) {
      const { name, backends } = box.op;
      const title = `${name}\n${opTime(box.op)} per run, ${share}`;
      return { label: brief(name), title, fill: this.report.stripes(backends) };
    }
    box.fill ??= this.report.stripes(box.backends);
    box.time ??= moduleTime(box);
    // A number alone, as nn.Sequential gives, says too little.
    const name = /^[\d*]+$/.test(box.name) ? box.path.split(".").slice(-2).join(".") : box.name;
    return {
      label: `${name} · ${share}`,
      title: `${box.path}\n${box.time}, ${share}`,
      fill: box.fill,
      classes: "branch",
    };
  }

  findAncestors() {
    this.ancestors = new Set();
    this.holders = new Set();
    for (const op of this.selection?.ops ?? []) {
      const leaf = this.leaves.get(op);
      if (leaf?.parent.parent && !this.selection.module) this.holders.add(leaf.parent);
      for (let box = leaf; box && !this.ancestors.has(box); box = box.parent)
        this.ancestors.add(box);
    }
  }

  state(box) {
    if (!this.selection) return "";
    if (!this.ancestors.has(box)) return "dim";
    const { module } = this.selection;
    return (module ? box === module : box.op || this.holders.has(box)) ? "lit" : "";
  }

  highlight(selection) {
    this.selection = selection;
    const [first] = selection?.ops ?? [];
    if (first && ![...selection.ops].some((op) => op.unit === this.unit)) {
      byId("unit").value = first.unit;
      this.show(first.unit);
    }
    this.findAncestors();
    if (selection && selection.pane !== this) this.chart.revealLit();
    else this.chart.paint();
  }
}

// Several methods have no run in common.
function moduleTime({ isAllMethods, length, ops, unit }) {
  if (isAllMethods) return `${amount(length, unit)} in all`;
  return `${amount(sum(ops, (op) => op.time), unit)} per run`;
}
