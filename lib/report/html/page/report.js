// Unpacks what data.h describes, and holds the selection that the panes share.

// In the order of dhm_match.
const MATCHES = [
  ["exact", "The map names this instruction, identifier or node"],
  ["inferred", "Order, types or graph edges leave one possibility"],
  ["partition", "Known only to belong to this delegate call"],
  ["overhead", "Known to have no source op"],
  ["unknown", "Nothing matched"],
].map(([name, meaning], rank) => ({
  name, meaning, rank, colour: `var(--${name})`, isClaim: rank < 2,
}));

// The ops that a row stands for: itself, unless it folds several.
const partsOf = (row) => row.parts ?? [row];
const isAmong = (row, ops) => Boolean(ops) && partsOf(row).some((op) => ops.has(op));

// FLOPs a second, or a cycle or a tick.
function rateOf({ flops, time, unit }) {
  if (!flops || !time) return null;
  return unit ? quantity(flops / time, `FLOP/${UNITS[unit].steps[0]}`) : quantity((1e9 * flops) / time, "FLOP/s");
}

class Report {
  constructor(data) {
    this.data = data;
    this.strings = data.strings.map((text) => text && visible(text));
    this.totals = data.totals.map(([unit, total, ...accounted]) => ({ unit, total, accounted }));
    this.unit = this.totals[0].unit;
    this.methods = data.methods.map(([runs, name, mean, min, median, max]) => ({
      runs, name: this.strings[name], mean, min, median, max,
    }));
    this.ops = data.ops.map((row) => this.readOp(row));
    this.sites = data.sites.map(([op, instruction, match, name, backend]) => ({
      op: this.ops[op],
      instruction,
      match: MATCHES[match],
      name: this.strings[name],
      backend: this.strings[backend],
    }));
    for (const site of this.sites) site.op?.events.push(site.name);
    this.runs = data.timelines.map(([number, wall, typical, method, lanes, boxes, leftOut]) => ({
      number, wall, typical, method: this.strings[method], lanes, boxes, leftOut,
    }));
    this.colours = this.chooseColours();
    this.listeners = [];
    this.foldedOps = this.foldOps();
    this.isFolded = Boolean(data.isFolded);
    this.foldListeners = [];
  }

  // Each op's repeats in other layers become one row, whose `parts` they are.
  foldOps() {
    const groups = new Map();
    for (const op of this.ops) {
      const name = op.name.replace(/ call \d+\)$/, " calls)");
      const key = op.folded
        ? JSON.stringify([op.method, op.unit, op.match.isClaim, name, op.folded, op.place])
        : op;
      obtain(groups, key, () => ({ name, parts: [] })).parts.push(op);
    }
    return [...groups.values()].map(({ name, parts }) =>
      parts.length > 1 ? Report.mergeOps(name, parts) : parts[0]);
  }

  static mergeOps(name, parts) {
    const [first] = parts;
    const merged = {
      ...first, name, parts, module: first.folded, spread: null, backends: new Map(),
      events: parts.flatMap((op) => op.events),
      members: parts.flatMap((op) => op.members).slice(0, 64),
      kernels: [...new Set(parts.flatMap((op) => op.kernels))],
      repeats: new Set(parts.map((op) => op.module)).size,
      match: MATCHES[largest(parts, (op) => op.match.rank)],
    };
    for (const key of ["count", "self", "total", "time", "memberCount"])
      merged[key] = sum(parts, (op) => op[key]);
    for (const key of ["flops", "bytes"])
      merged[key] = parts.every((op) => op[key]) ? sum(parts, (op) => op[key]) : 0;
    for (const key of ["shape", "kernel", "source"])
      merged[key] = parts.every((op) => op[key] === first[key]) ? first[key] : null;
    for (const [backend, time] of parts.flatMap((op) => [...op.backends]))
      merged.backends.set(backend, (merged.backends.get(backend) ?? 0) + time);
    merged.backend = [...merged.backends.keys()].join(", ");
    return merged;
  }

  get rows() {
    return this.isFolded ? this.foldedOps : this.ops;
  }

  onFold(listener) {
    this.foldListeners.push(listener);
  }

  fold(isFolded) {
    this.isFolded = isFolded;
    this.select(null);
    for (const listener of this.foldListeners) listener();
  }

  readOp(row) {
    const text = this.strings;
    const [unit, match, estimate, isRest, name, method, parts, module, file, line] = row;
    const backends = new Map(parts.map(([self, backend]) => [text[backend], self]));
    const [runs, count, self, total, nodes, work, ...spread] = row.slice(10);
    const [place, folded, shape, kernel, flops, bytes, ...kernels] = work;
    const members = [];
    for (let at = 1; at < nodes.length; at += 5) {
      const [name, op, module, file] = nodes.slice(at, at + 4).map((id) => text[id]);
      members.push({ name, op, module, file, line: nodes[at + 4] });
    }
    const [min, p10, median, p90, max] = spread;
    return {
      unit, estimate, isRest, line, runs, count, self, total, members, place, flops, bytes,
      folded: text[folded],
      shape: text[shape],
      kernel: text[kernel],
      kernels: kernels.map((id) => text[id]),
      match: isRest ? null : MATCHES[match],
      name: text[name],
      method: text[method],
      backends,
      backend: [...backends.keys()].join(", "),
      module: text[module],
      file: text[file],
      source: file ? `${baseName(text[file])}:${line}` : null,
      memberCount: nodes[0],
      events: [],
      time: self / runs,
      spread: spread.length ? { min, p10, median, p90, max } : null,
    };
  }

  chooseColours() {
    const hues = [212, 150, 275, 350, 184, 100, 315, 58];
    const tint = (hue) => `hsl(${hue} var(--fill))`;
    const fixed = new Map([["(framework)", "var(--neutral)"], ["(kernels)", tint(32)]]);
    const colours = new Map();
    let used = 0;
    for (const backend of this.ops.flatMap((op) => [...op.backends.keys()]))
      obtain(colours, backend, () => fixed.get(backend) ?? tint(hues[used++ % hues.length]));
    return colours;
  }

  colour(backend) {
    return this.colours.get(backend) ?? "var(--neutral)";
  }

  // A stripe for each backend of an op or module, as wide as its share of the time.
  stripes(backends) {
    const parts = [...backends].filter(([, time]) => time).sort(([a], [b]) => (a < b ? 1 : -1));
    if (parts.length < 2) return this.colour((parts[0] ?? [...backends][0])?.[0]);
    const all = sum(parts, ([, time]) => time);
    let done = 0;
    const stops = parts.map(([name, time]) => {
      done += time;
      return `${this.colour(name)} ${percent(done - time, all)} ${percent(done, all)}`;
    });
    return `linear-gradient(to right, ${stops.join()})`;
  }

  total(unit) {
    return this.totals.find((totals) => totals.unit === unit).total;
  }

  // The texts of a list that starts with its full length, and how many were left out.
  notes([count, ...ids]) {
    return { texts: ids.map((id) => this.strings[id]), more: count - ids.length };
  }

  onSelect(listener) {
    this.listeners.push(listener);
  }

  // `chosen` is null, or has the `pane` that chose, its `ops`, and one of `op`, `module`, `event`
  // and `line`. Panes are linked through the ops alone.
  select(chosen) {
    const selection = chosen && { ...chosen, ops: new Set(chosen.ops) };
    for (const listener of this.listeners) listener(selection);
  }
}
