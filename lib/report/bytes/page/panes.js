// Unpacks what panes.c wrote, and adds a pane to <main> for each part of it. The panes bring their
// own markup and style, so any page with util.js and chart.js can hold them.

const BYTES_STYLE = `
.bytes-pane { flex: none; }
.columns:has(~ .bytes-pane) { min-height: max(340px, 50vh); }
.bytes-pane .figures { display: flex; flex-wrap: wrap; gap: 8px 32px; padding: 0 12px 10px; }
.bytes-pane .figures dt { color: var(--muted); font-size: 12px; }
.bytes-pane .figures dd { font-size: 20px; font-weight: 650; line-height: 1.3; }
.bytes-pane .chosen { min-height: 29px; padding: 0 12px 10px; overflow-wrap: anywhere; }
.bytes-pane .chosen > * { margin-right: 16px; }
.bytes-pane .doubt { margin: 0 12px 10px; padding: 6px 12px; border-radius: 8px; background: var(--warning); }
.bytes-pane .findings { max-height: 190px; overflow: auto; list-style: none; overflow-wrap: anywhere; }
.bytes-pane .findings li { display: flex; gap: 12px; padding: 4px 12px; border-top: 1px solid var(--line); }
.bytes-pane .findings b { flex: none; width: 64px; text-align: right; }
.bytes-pane .box.copy { background-image: repeating-linear-gradient(135deg, transparent 0 5px, var(--veil) 5px 8px) !important; }
#live { position: relative; height: 190px; margin: 0 12px 10px; cursor: crosshair; touch-action: pan-y; user-select: none; }
#live .drawing { position: absolute; inset: 22px 0 18px; }
#live .drawing > div { position: absolute; inset: 0; }
#live .drawing > .area { background: hsl(215 var(--fill)); }
#live .drawing > .state { top: auto; background: hsl(35 var(--fill)); }
#live .drawing > .planned { top: auto; border-top: 1px dashed var(--muted); }
#live .drawing > .cursor { width: 1px; background: var(--text); }
#live .drawing > .peak { width: 2px; background: var(--unknown); }
#live > :is(span, button) { position: absolute; max-width: 70%; overflow: hidden; font-size: 12px; text-overflow: ellipsis; white-space: nowrap; }
#live > button { top: 0; height: 21px; border-color: var(--unknown); }
.bytes-pane .halves { display: flex; flex-wrap: wrap; border-top: 1px solid var(--line); }
.bytes-pane .halves > div { flex: 1 1 auto; min-width: 0; max-height: 300px; overflow: auto; }
.bytes-pane table { width: 100%; border-collapse: collapse; white-space: nowrap; }
.bytes-pane th { position: sticky; top: 0; background: var(--card); color: var(--muted); font-size: 12px; text-align: left; }
.bytes-pane :is(th, td) { padding: 3px 12px 3px 0; }
.bytes-pane :is(th, td):first-child { width: 86px; padding-left: 12px; text-align: right; }
.bytes-pane td:nth-child(n + 4) { color: var(--muted); }
.bytes-pane tbody tr { cursor: pointer; }
.bytes-pane tbody tr:hover { background: var(--faint); }
.bytes-pane :is(tbody tr, p).lit { background: var(--chosen); }
.bytes-pane #live-source { flex: 4 1 340px; padding: 4px 0; border-left: 1px solid var(--line); }
#live-source > p { padding: 0 12px; overflow-wrap: anywhere; }
#live-source > .code { font: 12px/20px var(--mono); white-space: pre; tab-size: 4; }
.bytes-pane > .notice:last-child { padding-top: 8px; border-top: 1px solid var(--line); }
`;

const bytesAmount = (bytes) => amount(bytes, 3);
const bytesLine = ({ file, line }) => file && `${baseName(file)}:${line}`;
const bytesSentence = (text) => `${text[0].toUpperCase()}${text.slice(1)}.`;

function bytesFigures(pairs) {
  return pairs.map(([name, value]) =>
    element("div", {}, element("dt", {}, name), element("dd", {}, value)));
}

// A title, and then each label with its value, where there is one.
function bytesFacts(title, ...pairs) {
  return [element("b", {}, title), ...pairs.filter(([, value]) => value).map(([name, value]) =>
    element("span", {}, element("span", { class: "muted" }, `${name} `), value))];
}

function addBytesCard(id, title, tools, ...children) {
  const heading = element("h2", { id: `${id}-title` }, title);
  const card = element("section", { class: "card bytes-pane", id, "aria-labelledby": heading.id },
    element("div", { class: "toolbar" }, heading, ...tools), ...children);
  document.querySelector("main").append(card);
}

function unpackBytes({ size, memory, files, texts }) {
  const shown = texts.map((text, at) => (at ? visible(text) : null));
  const origin = ([op, module, backend, file, line]) =>
    ({ op: shown[op], module: shown[module], backend: shown[backend], file: shown[file], line });
  const unpackSize = ({ head: [total, duplicated, found, program, warning, note], findings, pieces }) => ({
    total, duplicated, found, program: shown[program], warning: shown[warning], note: shown[note],
    findings: findings.map(([bytes, text]) => ({ bytes, text: shown[text] })),
    pieces: pieces.map(([bytes, isCopy, kind, label, type, ...rest]) =>
      ({ bytes, isCopy, kind: shown[kind], label: shown[label], type: shown[type], ...origin(rest) })),
  });
  const unpackMethod = ({ head: [planned, state, peak, name], instructions, tensors }) => ({
    planned, state, peak, name: shown[name],
    instructions: instructions.map(([live, ...rest]) => ({ live, ...origin(rest) })),
    tensors: tensors.map(([bytes, first, last, title, type, ...rest]) =>
      ({ bytes, first, last, name: shown[title], type: shown[type], ...origin(rest) })),
  });
  return {
    size: size && unpackSize(size),
    memory: memory && {
      program: shown[memory.head[1]],
      notes: memory.head.slice(2).map((note) => shown[note]),
      methods: memory.methods.map(unpackMethod),
      files: new Map(files.map(([, path, problem, text]) => [shown[path], { problem: shown[problem], text }])),
    },
  };
}

const bytesData = byId("bytes-data") && unpackBytes(JSON.parse(byId("bytes-data").textContent));

// The panes' classes come later in the script.
addEventListener("DOMContentLoaded", () => {
  if (!bytesData) return;
  document.head.append(element("style", {}, BYTES_STYLE));
  if (bytesData.size) new SizePane(bytesData.size);
  if (bytesData.memory) new MemoryPane(bytesData.memory);
});
