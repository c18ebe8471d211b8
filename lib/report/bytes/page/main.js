// The frame of a page that holds nothing but the panes.

function startFrame() {
  const root = document.documentElement;
  const system = matchMedia("(prefers-color-scheme: dark)");
  const apply = (dark) => {
    root.dataset.theme = dark ? "dark" : "light";
    byId("theme").textContent = dark ? "Light theme" : "Dark theme";
  };
  system.onchange = () => apply(system.matches);
  byId("theme").onclick = () => apply(root.dataset.theme !== "dark");
  apply(system.matches);
  const { size, memory } = bytesData;
  byId("model").textContent = (size ?? memory).program;
  byId("subject").textContent = size ? "what fills its files" : "what fills its arenas";
  document.title = `${(size ?? memory).program} · dhmap ${size ? "size" : "memory"}`;
}

startFrame();
