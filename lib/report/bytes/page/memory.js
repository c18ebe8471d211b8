// Live memory along a method's instructions, with the tensors and the source line of the chosen one.

const MEMORY_STEPS = 2000; // longer methods are drawn by the highest of each stretch
const MEMORY_ROWS = 200;
const MEMORY_CONTEXT = 6; // lines of source on either side

class MemoryPane {
  constructor({ methods, notes, files }) {
    this.files = files;
    const planned = methods.filter((method) => method.planned && method.instructions.length);
    const picker = element("select", { id: "memory-method", "aria-label": "Method" },
      ...planned.map((method, at) => new Option(method.name, at)));
    picker.onchange = () => this.show(planned[picker.value]);
    picker.hidden = planned.length < 2;
    this.figures = element("dl", { class: "figures" });
    this.plot = element("div", { id: "live", role: "slider", tabindex: 0, "aria-label": "Instruction" });
    this.chosen = element("p", { class: "chosen", id: "live-chosen" });
    this.rows = element("tbody");
    this.source = element("div", { id: "live-source" });
    const head = element("thead", {}, element("tr", {},
      ...["bytes", "tensor", "made by", "module", "line"].map((title) => element("th", {}, title))));
    const body = [this.figures, this.plot, this.chosen, element("div", { class: "halves" },
      element("div", {}, element("table", { id: "live-tensors" }, head, this.rows)), this.source)];
    const remarks = planned.length ? notes : ["no method has planned memory and instructions", ...notes];
    addBytesCard("memory-pane", "Memory",
      [element("p", { class: "note" }, "live bytes at each instruction"), picker],
      ...(planned.length ? body : []),
      remarks.length ? element("p", { class: "notice" }, remarks.map(bytesSentence).join(" ")) : null);
    this.listen();
    if (!planned.length) return;
    picker.value = planned.findIndex((method) => method.planned === largest(planned, (each) => each.planned));
    this.show(planned[picker.value]);
  }

  listen() {
    const { plot } = this;
    const point = (event) => {
      if (event.buttons !== 1 || event.target.closest("button")) return;
      const { left, width } = plot.getBoundingClientRect();
      this.choose(Math.floor(((event.clientX - left) / width) * this.method.instructions.length));
    };
    plot.onpointerdown = plot.onpointermove = point;
    plot.onkeydown = (event) => {
      const target = {
        ArrowLeft: this.at - 1, ArrowRight: this.at + 1, Home: 0, End: Infinity, Enter: this.method.peak,
      }[event.key];
      if (target === undefined || event.ctrlKey || event.metaKey || event.altKey) return;
      event.preventDefault();
      this.choose(target);
    };
  }

  outline(top) {
    const { instructions } = this.method;
    const stride = Math.ceil(instructions.length / MEMORY_STEPS);
    const x = (at) => `${(100 * at) / instructions.length}%`;
    const corners = [];
    for (let at = 0; at < instructions.length; at += stride) {
      const stretch = instructions.slice(at, at + stride);
      const y = `${100 - (100 * largest(stretch, (each) => each.live)) / top}%`;
      corners.push(`${x(at)} ${y}`, `${x(at + stretch.length)} ${y}`);
    }
    return `polygon(0 100%, ${corners.join(", ")}, 100% 100%)`;
  }

  show(method) {
    this.method = method;
    const { instructions, planned, state, peak } = method;
    const { live } = instructions[peak];
    const count = instructions.length;
    const top = Math.max(planned, live);
    const figures = [["planned", planned], ["live at the peak", live], ["gap", Math.max(0, planned - live)]];
    if (state) figures.push(["state", state]);
    this.figures.replaceChildren(...bytesFigures(figures.map(([name, bytes]) => [name, bytesAmount(bytes)])));
    const share = (100 * (peak + 0.5)) / count;
    const mark = (name, style) => element("div", { class: name, style });
    this.cursor = mark("cursor", {});
    const drawing = element("div", { class: "drawing" },
      mark("area", { clipPath: this.outline(top) }), mark("state", { height: percent(state, top) }),
      mark("planned", { bottom: percent(planned, top) }), this.cursor, mark("peak", { left: `${share}%` }));
    const [near, far] = share > 50 ? ["right", "left"] : ["left", "right"];
    const label = (style, text) => element("span", { class: "muted", style }, text);
    this.plot.replaceChildren(drawing,
      element("button", {
        id: "peak", type: "button", onclick: () => this.choose(peak),
        style: { [near]: `${Math.min(share, 100 - share)}%` },
      }, ["Peak", bytesAmount(live), bytesLine(instructions[peak])].filter(Boolean).join(" · ")),
      label({ [far]: 0, top: "3px" }, `planned ${bytesAmount(planned)}`),
      label({ left: 0, bottom: 0 }, "instruction 0"), label({ right: 0, bottom: 0 }, grouped(count - 1)));
    this.plot.setAttribute("aria-valuemax", count - 1);
    this.choose(peak);
  }

  choose(wanted) {
    const { instructions, tensors, peak } = this.method;
    const at = clamp(wanted, 0, instructions.length - 1);
    this.at = at;
    const here = instructions[at];
    this.cursor.style.left = `${(100 * (at + 0.5)) / instructions.length}%`;
    this.plot.setAttribute("aria-valuenow", at);
    this.plot.setAttribute("aria-valuetext", `${at}: ${bytesAmount(here.live)}`);
    this.chosen.replaceChildren(...bytesFacts(`Instruction ${at}${at === peak ? ", the peak" : ""}`,
      ["live", bytesAmount(here.live)], ["backend", here.backend],
      [here.backend ? "ends with" : "op", here.op], ["module", here.module], ["line", bytesLine(here)]));
    const alive = tensors.filter(({ first, last }) => first <= at && at <= last).sort((a, b) => b.bytes - a.bytes);
    const rest = alive.splice(MEMORY_ROWS);
    if (rest.length) alive.push({ bytes: sum(rest, (each) => each.bytes), name: `(${rest.length} more)` });
    this.rows.replaceChildren(...alive.map((tensor) => this.drawRow(tensor)));
    this.showSource(here);
  }

  drawRow(tensor) {
    const { bytes, type, name, module } = tensor;
    const cells = [bytesAmount(bytes), type, brief(name), module === "" ? "(model)" : module, bytesLine(tensor)];
    const row = element("tr", { tabindex: 0 }, ...cells.map((text) => element("td", {}, text)));
    row.onfocus = () => {
      for (const other of this.rows.children) other.classList.toggle("lit", other === row);
      this.showSource(tensor);
    };
    return row;
  }

  showSource({ file, line }) {
    const { text, problem } = this.files.get(file) ?? {};
    const remark = (words) => element("p", { class: "muted" }, words);
    if (!file) return this.source.replaceChildren(remark("It has no source line."));
    const first = Math.max(1, line - MEMORY_CONTEXT);
    const lines = text ? text.split(/\r?\n/).slice(first - 1, line + MEMORY_CONTEXT) : [];
    const indent = Math.min(...lines.filter((code) => code.trim()).map((code) => code.search(/\S/)));
    const without = problem
      ? `The file is not embedded: ${problem}.`
      : "Make the page with --source-root DIR to see the code of this line.";
    this.source.replaceChildren(
      element("p", { title: file }, element("b", {}, bytesLine({ file, line }))),
      ...(text ? [] : [remark(without)]),
      ...lines.map((code, at) => element("p", { class: first + at === line ? "code lit" : "code" },
        element("span", { class: "muted" }, `${String(first + at).padStart(4)}  `), visible(code.slice(indent)))));
  }
}
