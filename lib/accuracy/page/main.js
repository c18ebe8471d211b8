// The page's state: the module that is open and the point that is chosen. Every pane follows both.

// Scrolls only the list, and only where the row is out of sight.
function reveal(list) {
  const row = list.querySelector(".lit");
  const top = row ? row.offsetTop - list.scrollTop : 30;
  if (top < 30 || top > list.clientHeight - 30) list.scrollTop = row.offsetTop - list.clientHeight / 2;
}

class Page {
  constructor({ result, texts }) {
    this.result = result;
    this.texts = new Map(texts);
    this.isCompared = result.points.some((point) => point.compared > 0);
    const name = (point) => JSON.stringify([point.method, point.key]);
    const culprits = new Map(result.culprits.map((culprit) => [name(culprit), culprit]));
    result.points.forEach((point, position) => {
      Object.assign(point, { position, culprit: culprits.get(name(point)) });
    });
  }

  open(scope) {
    this.scope = scope;
    this.shown = this.result.points.filter((point) => !scope || `${point.module}.`.startsWith(`${scope}.`));
    byId("up").hidden = !scope;
    byId("up").textContent = `Leave ${visible(scope)}`;
    byId("plot-pane").hidden = !this.isCompared;
    showPoints(this);
    if (this.isCompared) drawPlot(this);
    const kept = this.shown.includes(this.chosen) ? this.chosen : null;
    const first = kept ?? this.shown.find((point) => point.culprit) ?? this.shown[0];
    if (first) this.choose(first);
  }

  choose(point) {
    this.chosen = point;
    if (!this.shown.includes(point)) return this.open("");
    showSource(this, point);
    showDetails(point);
    for (const each of document.querySelectorAll("[data-point]"))
      each.classList.toggle("lit", Number(each.dataset.point) === point.position);
    reveal(byId("points"));
    reveal(byId("source"));
  }

  step(event) {
    const by = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    const next = by && this.shown[this.shown.indexOf(this.chosen) + by];
    if (!next) return;
    event.preventDefault();
    this.choose(next);
  }
}

function start() {
  followTheme();
  const page = new Page(JSON.parse(byId("data").textContent));
  showVerdict(page);
  page.open("");
  byId("up").onclick = () => page.open("");
  byId("points").onkeydown = (event) => page.step(event);
  window.onresize = () => page.open(page.scope);
}

start();
