// The map with a value's tracks on it. `data` is the atlas.

const CLICK_SLOP = 5; // Pixels that a pointer may slip before the click becomes a drag.
const MARKERS = { star: ["star", 20], dots: ["circle-open", 12], line: ["circle", 18] };

function traces(track, index) {
  const { style, points, path } = track;
  const color = inkOf(track, index);
  const [symbol, size] = MARKERS[style];
  const [x, y] = ["x", "y"].map((axis) => points.map((point) => point[axis]));
  const hovertext = points.map((point) => hoverLabel(point.text));
  const marker = { color, symbol, size, line: { color: "#fff", width: style === "dots" ? 2.5 : 1.5 } };
  const marks = { x, y, hovertext, marker, hoverinfo: "text", mode: "markers" };
  if (style !== "line") return [marks];
  const route = path ? { x: path.map(([across]) => across), y: path.map(([, up]) => up) } : { x, y };
  const line = { color, width: 2.5, dash: index ? "dot" : "solid" };
  return [
    { ...route, line, mode: "lines", hoverinfo: "skip" },
    { ...marks, mode: "markers+text", text: numbersOf(track), textfont: { color: "#fff", size: 10 } },
  ];
}

// Plotly reports clicks only on dots, and covers the page while a button is down.
function onTap(canvas, report) {
  canvas.addEventListener("pointerdown", (down) => {
    if (down.button || !down.isPrimary) return;
    const release = (up) => {
      if (Math.hypot(up.clientX - down.clientX, up.clientY - down.clientY) > CLICK_SLOP) return;
      const box = canvas.getBoundingClientRect();
      const along = ([low, high], share) => low + share * (high - low);
      report({
        x: along(canvas.layout.xaxis.range, (down.clientX - box.left) / box.width),
        y: along(canvas.layout.yaxis.range, (box.bottom - down.clientY) / box.height),
      });
    };
    document.addEventListener("pointerup", release, { once: true, capture: true });
  });
}

const map = textMap(data);
const caveat = node("p", "note", "t-SNE distorts distances, and new points are placed approximately.");
const caption = node("p", "card text caption");
onTap(map.canvas, (spot) => trigger("click", spot));
mount(node("div", "stack", map.view, caption, caveat), ({ tracks = [], clicked, aspects }) => {
  if (aspects) map.offer(Object.fromEntries(aspects.map(({ name, colours }) => [name, colours])));
  map.draw(tracks.flatMap(traces));
  // On a phone the readings are out of sight, so a clicked spot's text shows here too.
  caption.textContent = clicked ? tracks[0].points[0].text : "";
});
