// Rows of boxes that zoom and pan: the icicle and the timeline. Only what is in sight gets an
// element, and boxes too thin to tell apart share one.

const CHART_ROW = 22;
const THINNEST = 4;

class Chart {
  // A row is a `caption`, or `boxes` in order that do not overlap, with the `extent` and `unit` of
  // their axis. A box has a `start` and a `length`. `look(box)` gives its label, title, fill and
  // classes, and `state(box)` is "lit", "dim" or "".
  constructor(root, { label, hasAxis = false, look, state, choose }) {
    Object.assign(this, { look, state, choose, rows: [], current: null, drawn: new Map() });
    this.name = root.id;
    this.axis = hasAxis ? element("div", { class: "axis", "aria-hidden": "true" }) : null;
    this.sheet = element("div");
    this.port = element(
      "div", { class: "chart", role: "listbox", tabindex: 0, "aria-label": label }, this.sheet);
    root.classList.add("chart-frame");
    root.append(...(hasAxis ? [this.axis] : []), this.port);
    root.parentElement.querySelector(".toolbar").append(this.makeButtons());
    this.listen();
    this.view(0, 1);
  }

  makeButtons() {
    const button = (text, title, onclick) =>
      element("button", { type: "button", title, "aria-label": title, onclick }, text);
    this.widen = button("−", "Zoom out", () => this.zoom(2));
    this.fit = button("Fit", "Show all", () => this.view(0, 1));
    return element(
      "div", { class: "zoom" }, this.widen, button("+", "Zoom in", () => this.zoom(0.5)), this.fit);
  }

  listen() {
    const port = this.port;
    port.onscroll = () => this.paint();
    port.onkeydown = (event) => this.press(event);
    port.onpointerdown = (event) => this.grab(event);
    // Not dblclick, which is lost when the first click redraws the box under the pointer.
    port.onmouseup = (event) => event.detail === 2 && this.zoomToCurrent();
    port.addEventListener("wheel", (event) => this.turnWheel(event), { passive: false });
    new ResizeObserver(() => requestAnimationFrame(() => this.paint())).observe(port);
  }

  show(rows) {
    this.rows = rows;
    this.current = null;
    this.sheet.style.height = `${rows.length * CHART_ROW}px`;
    this.view(0, 1);
  }

  // The part in sight, as shares of the whole.
  view(from, size) {
    const finest = 10 / Math.max(10, largest(this.rows, (row) => row.extent ?? 0));
    this.size = clamp(size, finest, 1);
    this.from = clamp(from, 0, 1 - this.size);
    this.widen.disabled = this.fit.disabled = this.size === 1;
    this.paint();
  }

  // Where the current box starts and ends, as shares of the whole.
  get place() {
    const { extent, boxes } = this.rows[this.current.row];
    const { start, length } = boxes[this.current.at];
    return { from: start / extent, to: (start + length) / extent };
  }

  // Zooms about `pivot`, a share of the part in sight; by default about the current box.
  zoom(factor, pivot = null) {
    const { from, to } = this.current ? this.place : { from: -1, to: -1 };
    const middle = ((from + to) / 2 - this.from) / this.size;
    pivot ??= middle >= 0 && middle <= 1 ? middle : 0.5;
    this.view(this.from + pivot * this.size * (1 - factor), this.size * factor);
  }

  zoomToCurrent() {
    if (this.current) this.view(this.place.from, this.place.to - this.place.from);
  }

  turnWheel(event) {
    const { left, width } = this.sheet.getBoundingClientRect();
    if (event.ctrlKey || event.metaKey)
      this.zoom(Math.exp(clamp(event.deltaY, -60, 60) / 150), (event.clientX - left) / width);
    else if (Math.abs(event.deltaX) > Math.abs(event.deltaY))
      this.view(this.from + (event.deltaX / width) * this.size, this.size);
    else return;
    event.preventDefault();
  }

  // A press is a click unless it moves. The sheet takes the pointer, as boxes come and go under it.
  grab(down) {
    if (down.button || down.target === this.port) return;
    const { sheet, from } = this;
    const target = this.drawn.get(down.target);
    let dragged = false;
    sheet.setPointerCapture(down.pointerId);
    sheet.onpointermove = ({ clientX }) => {
      dragged ||= Math.abs(clientX - down.clientX) > 4;
      if (dragged)
        this.view(from - ((clientX - down.clientX) / sheet.clientWidth) * this.size, this.size);
    };
    sheet.onpointerup = () => !dragged && target && this.moveTo(target);
    sheet.onlostpointercapture = () => (sheet.onpointermove = sheet.onpointerup = null);
  }

  press(event) {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const action = {
      ArrowLeft: () => this.stepAlong(-1),
      ArrowRight: () => this.stepAlong(1),
      ArrowUp: () => this.stepAcross(-1),
      ArrowDown: () => this.stepAcross(1),
      Home: () => this.stepAlong(-Infinity),
      End: () => this.stepAlong(Infinity),
      " ": () => this.stepAlong(0),
      Enter: () => {
        this.stepAlong(0);
        this.zoomToCurrent();
      },
      "+": () => this.zoom(0.5),
      "=": () => this.zoom(0.5),
      "-": () => this.zoom(2),
      0: () => this.view(0, 1),
    }[event.key];
    if (!action) return;
    event.preventDefault();
    action();
  }

  stepAlong(step) {
    if (!this.current) return this.stepAcross(1);
    const { row, at } = this.current;
    this.moveTo({ row, at: clamp(at + step, 0, this.rows[row].boxes.length - 1) });
  }

  stepAcross(step) {
    if (!this.current) step = 1;
    let row = (this.current?.row ?? -1) + step;
    while (this.rows[row] && !this.rows[row].boxes?.length) row += step;
    if (!this.rows[row]) return;
    const { boxes, extent } = this.rows[row];
    const from = this.current ? this.place.from : 0;
    const at = bisect(boxes, (box) => (box.start + box.length) / extent > from);
    this.moveTo({ row, at: Math.min(at, boxes.length - 1) });
  }

  moveTo(target) {
    this.reveal(target);
    this.choose(this.rows[target.row].boxes[target.at]);
  }

  // Makes the box current, and brings it into sight.
  reveal(target) {
    this.current = target;
    const { from, to } = this.place;
    const top = target.row * CHART_ROW;
    this.port.scrollTop = clamp(this.port.scrollTop, top + CHART_ROW - this.port.clientHeight, top);
    const inSight = to > this.from && from < this.from + this.size;
    this.view(inSight ? this.from : from - this.size / 4, this.size);
  }

  // Repaints after another pane's choice, with the first lit box in sight.
  revealLit() {
    for (const [row, { boxes = [] }] of this.rows.entries()) {
      const at = boxes.findIndex((box) => this.state(box) === "lit");
      if (at >= 0) return this.reveal({ row, at });
    }
    this.paint();
  }

  paint() {
    const width = this.sheet.clientWidth;
    const first = Math.floor(this.port.scrollTop / CHART_ROW);
    const end = Math.min(this.rows.length, first + this.port.clientHeight / CHART_ROW + 1);
    const made = document.createDocumentFragment();
    this.drawn.clear();
    this.port.removeAttribute("aria-activedescendant");
    for (let row = first; row < end; row++) {
      const { caption } = this.rows[row];
      const style = { top: `${row * CHART_ROW}px` };
      if (caption) made.append(element("div", { class: "caption", style }, caption));
      else this.paintRow(row, width, made);
    }
    this.sheet.replaceChildren(made);
    if (this.axis) this.paintAxis(width);
  }

  paintRow(row, width, made) {
    const { boxes, extent } = this.rows[row];
    const x = (time) => ((time / extent - this.from) / this.size) * width;
    const endOf = (at) => x(boxes[at].start + boxes[at].length);
    const isCurrent = (at) => this.current?.row === row && this.current.at === at;
    const rank = (at) => (isCurrent(at) ? 2 : this.state(boxes[at]) === "lit" ? 1 : 0);
    let at = bisect(boxes, (box) => x(box.start + box.length) >= 0);
    while (at < boxes.length && x(boxes[at].start) <= width) {
      const left = Math.max(0, x(boxes[at].start));
      let best = at++;
      for (; at < boxes.length && endOf(at) < left + THINNEST; at++)
        if ((rank(at) - rank(best) || boxes[at].length - boxes[best].length) > 0) best = at;
      const size = Math.min(width, endOf(at - 1)) - left;
      made.append(this.drawBox({ row, at: best }, left, size, isCurrent(best)));
    }
  }

  drawBox(target, left, size, isCurrent) {
    const box = this.rows[target.row].boxes[target.at];
    const { label, title, fill, classes = "" } = this.look(box);
    const state = this.state(box);
    const made = element("div", {
      id: `${this.name}-${target.row}-${target.at}`,
      class: `box ${classes} ${state} ${isCurrent ? "current" : ""}`,
      role: "option",
      "aria-selected": state === "lit",
      "aria-label": title,
      title,
      style: {
        top: `${target.row * CHART_ROW}px`,
        left: `${left}px`,
        width: `${Math.max(state === "lit" ? 3 : 1, size - 1)}px`,
        background: fill,
      },
    }, size > 30 && label);
    if (isCurrent) this.port.setAttribute("aria-activedescendant", made.id);
    this.drawn.set(made, target);
    return made;
  }

  paintAxis(width) {
    const { extent, unit } = this.rows.find((row) => row.boxes) ?? {};
    const marks = [];
    if (extent && width) {
      const [from, size] = [this.from * extent, this.size * extent];
      const least = Math.max(1, (size * 100) / width);
      const power = 10 ** Math.floor(Math.log10(least));
      const step = [1, 2, 5, 10].map((digit) => digit * power).find((each) => each >= least);
      for (let i = 0; i < size / step; i++) {
        const time = (Math.ceil(from / step) + i) * step;
        const left = ((time - from) / size) * width;
        if (left < width - 50)
          marks.push(element("span", { style: { left: `${left}px` } }, amount(time, unit, step)));
      }
    }
    this.axis.replaceChildren(...marks);
  }
}
