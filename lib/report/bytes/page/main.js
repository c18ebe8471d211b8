// The frame of a page that holds nothing but the panes.

function startFrame() {
  followTheme();
  const { size, memory } = bytesData;
  byId("model").textContent = (size ?? memory).program;
  byId("subject").textContent = size ? "what fills its files" : "what fills its arenas";
  document.title = `${(size ?? memory).program} · dhmap ${size ? "size" : "memory"}`;
}

startFrame();
