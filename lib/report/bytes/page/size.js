// The icicle by bytes: the program, its modules, and the constants that they read at the bottom.

const SIZE_HUES = new Map([
  ["weights", 215], ["scales", 170], ["state", 35], ["delegate graph", 275],
  ["delegate payload", 320], ["instructions", 100], ["metadata", 55],
]);
const SIZE_DEEPEST = 64;

const sizeColour = (kind) =>
  SIZE_HUES.has(kind) ? `hsl(${SIZE_HUES.get(kind)} var(--fill))` : "var(--neutral)";

const sizeBranch = (name, path) =>
  ({ name, path, length: 0, copied: 0, kinds: new Map(), children: new Map() });

class SizePane {
  constructor(size) {
    this.size = size;
    const root = this.buildTree();
    const kinds = [...root.kinds].sort((a, b) => b[1] - a[1]);
    const chart = element("div", { id: "size" });
    this.chosen = element("p", { class: "chosen muted", "aria-live": "polite" },
      "Select a box to see what it is. Striped ones are copies.");
    const figures = [["total", bytesAmount(size.total)]];
    if (size.duplicated) figures.push(["stored more than once", bytesAmount(size.duplicated)]);
    addBytesCard("size-pane", "Size",
      [element("ul", { class: "legend muted", "aria-label": "Kinds" }, ...kinds.map(([kind, bytes]) =>
        element("li", {}, swatch(sizeColour(kind)), `${kind} ${bytesAmount(bytes)}`)))],
      element("dl", { class: "figures" }, ...bytesFigures(figures)),
      size.warning && element("p", { class: "doubt", role: "note" }, `${size.warning}.`),
      chart, this.chosen, this.listFindings(),
      size.note && element("p", { class: "notice" }, bytesSentence(size.note)));
    this.chart = new Chart(chart, {
      label: "Bytes by module",
      look: (box) => this.look(box),
      state: (box) => (box === this.current ? "lit" : ""),
      choose: (box) => this.choose(box),
    });
    this.chart.show(this.layOut(root));
  }

  // A payload that is not looked into lies in the module that holds its partition.
  pathOf({ label, kind, module }) {
    const names = module && (!label || kind === "delegate payload") ? module.split(".", SIZE_DEEPEST) : [];
    const path = names.map((name, depth) => [name, names.slice(0, depth + 1).join(".")]);
    return label ? [...path, [label, label]] : path;
  }

  buildTree() {
    const root = sizeBranch(this.size.program, this.size.program);
    for (const piece of this.size.pieces) {
      const chain = [root];
      for (const [name, path] of this.pathOf(piece))
        chain.push(obtain(chain.at(-1).children, name, () => sizeBranch(name, path)));
      if (piece.type || !piece.label)
        chain.push(obtain(chain.at(-1).children, piece, () => ({ ...sizeBranch(), piece })));
      for (const box of chain) {
        box.length += piece.bytes;
        box.copied += piece.isCopy ? piece.bytes : 0;
        box.kinds.set(piece.kind, (box.kinds.get(piece.kind) ?? 0) + piece.bytes);
      }
    }
    return root;
  }

  layOut(root) {
    const rows = [];
    const place = (box, depth, start) => {
      box.start = start;
      rows[depth] ??= { boxes: [], extent: root.length || 1, unit: 3 };
      rows[depth].boxes.push(box);
      for (const child of [...box.children.values()].sort((a, b) => b.length - a.length)) {
        place(child, depth + 1, start);
        start += child.length;
      }
    };
    place(root, 0, 0);
    return rows;
  }

  listFindings() {
    const { findings, found } = this.size;
    const items = [...findings].sort((a, b) => b.bytes - a.bytes).map(({ bytes, text }) =>
      element("li", {}, element("b", {}, bytesAmount(bytes)), element("span", {}, text)));
    if (found > findings.length)
      items.push(element("li", { class: "muted" }, `and ${counted(found - findings.length, "smaller one")}`));
    return element("ul", { class: "findings", "aria-label": "What could be saved" }, ...items);
  }

  nameOf({ piece, name, path }) {
    if (piece) return [piece.op && brief(piece.op), piece.type].filter(Boolean).join(" ") || piece.kind;
    // A number alone, as nn.Sequential gives, says too little.
    return /^\d+$/.test(name) ? path.split(".").slice(-2).join(".") : name;
  }

  look(box) {
    const [kind] = [...box.kinds].reduce((a, b) => (b[1] > a[1] ? b : a));
    const bytes = bytesAmount(box.length);
    return {
      label: `${this.nameOf(box)} · ${bytes}`,
      title: `${box.path ?? this.nameOf(box)}\n${bytes}, ${percent(box.length, this.size.total)}`,
      fill: sizeColour(kind),
      classes: `${box.piece ? "" : "branch"} ${box.copied === box.length ? "copy" : ""}`,
    };
  }

  choose(box) {
    const { piece = {}, length, copied, kinds } = box;
    this.current = box;
    this.chosen.classList.remove("muted");
    this.chosen.replaceChildren(...bytesFacts(box.path ?? this.nameOf(box),
      ["bytes", `${grouped(length)} (${percent(length, this.size.total)})`],
      ["kind", [...kinds.keys()].join(", ")], ["copies", copied && bytesAmount(copied)],
      ["module", piece.module], ["line", bytesLine(piece)], ["backend", piece.backend]));
    this.chart.paint();
  }
}
