// Each op's time against its FLOPs, on logarithmic axes, where equal rates lie on a diagonal.

const MOST_DOTS = 2000;
const PLOT_MARGIN = { left: 58, right: 14, top: 6, bottom: 24 };

// The powers of ten around the values, with a little room at both ends.
function decades(values) {
  const logs = values.map(Math.log10);
  const [low, high] = [Math.min(...logs) - 0.25, Math.max(...logs) + 0.25];
  const spare = Math.max(0, 1.2 - (high - low)) / 2;
  return { low: low - spare, high: high + spare };
}

function wholeNumbers(low, high) {
  const first = Math.ceil(low);
  return Array.from({ length: Math.floor(high) - first + 1 }, (_, at) => first + at);
}

class RatesPane {
  constructor(report) {
    this.report = report;
    this.svg = byId("rates");
    this.ops = report.ops
      .filter((op) => op.unit === report.unit && op.flops && op.time).slice(0, MOST_DOTS);
    if (this.ops.length < 2) return;
    byId("rates-pane").hidden = false;
    this.work = decades(this.ops.map((op) => op.flops));
    this.time = decades(this.ops.map((op) => op.time));
    new ResizeObserver(() => this.paint()).observe(this.svg);
    report.onSelect((selection) => {
      this.selection = selection;
      this.paint();
    });
    this.paint();
  }

  shape(tag, properties, ...children) {
    return element(document.createElementNS(this.svg.namespaceURI, tag), properties, ...children);
  }

  x(log) {
    const width = this.svg.clientWidth - PLOT_MARGIN.left - PLOT_MARGIN.right;
    return PLOT_MARGIN.left + (width * (log - this.work.low)) / (this.work.high - this.work.low);
  }

  y(log) {
    const height = this.svg.clientHeight - PLOT_MARGIN.top - PLOT_MARGIN.bottom;
    return PLOT_MARGIN.top + (height * (this.time.high - log)) / (this.time.high - this.time.low);
  }

  line(name, [work1, time1], [work2, time2]) {
    return this.shape("line", {
      class: name, x1: this.x(work1), y1: this.y(time1), x2: this.x(work2), y2: this.y(time2),
    });
  }

  label(x, y, anchor, text) {
    return this.shape("text", { x, y, "text-anchor": anchor }, text);
  }

  drawAxes() {
    const { work, time } = this;
    return [
      ...wholeNumbers(work.low, work.high).flatMap((log) => [
        this.line("rule", [log, time.low], [log, time.high]),
        this.label(this.x(log), this.y(time.low) + 15, "middle", quantity(10 ** log, "FLOP")),
      ]),
      ...wholeNumbers(time.low, time.high).flatMap((log) => [
        this.line("rule", [work.low, log], [work.high, log]),
        this.label(this.x(work.low) - 6, this.y(log) + 4, "end", amount(10 ** log, this.report.unit)),
      ]),
    ];
  }

  // The time of a rate's diagonal is the work less that rate, in logarithms.
  drawDiagonals() {
    const { work, time } = this;
    return wholeNumbers(work.low - time.high, work.high - time.low).flatMap((rate) => {
      const [from, to] = [Math.max(work.low, time.low + rate), Math.min(work.high, time.high + rate)];
      const text = rateOf({ flops: 10 ** rate, time: 1, unit: this.report.unit });
      return [
        this.line("diagonal", [from, from - rate], [to, to - rate]),
        this.x(to) - this.x(from) > 80 &&
          this.label(this.x(to) - 12, this.y(to - rate) + 11, "end", text),
      ];
    });
  }

  drawDot(op) {
    const [backend] = [...op.backends].sort((a, b) => b[1] - a[1])[0];
    const state = !this.selection ? "" : this.selection.ops.has(op) ? "lit" : "dim";
    const title = `${brief(op.name)} ${op.module ?? ""}\n${opTime(op)} per run, ${rateOf(op)}`;
    return this.shape("circle", {
      class: state, r: 5, cx: this.x(Math.log10(op.flops)), cy: this.y(Math.log10(op.time)),
      style: { fill: this.report.colour(backend) },
      onclick: () => this.report.select({ pane: this, ops: [op], op }),
    }, this.shape("title", {}, title));
  }

  paint() {
    const dots = this.ops.map((op) => this.drawDot(op)).reverse();
    this.svg.replaceChildren(...[...this.drawAxes(), ...this.drawDiagonals(), ...dots].filter(Boolean));
  }
}
