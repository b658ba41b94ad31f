// A map of texts in plotly, for the app and for the exported page.

// Okabe and Ito's colours. Each label also has its own symbol.
const COLOURS = ["#d55e00", "#1f87c9", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#b5a800", "#8b6bd9"];
const SYMBOLS = { circle: "●", square: "■", diamond: "◆", "triangle-up": "▲", "triangle-down": "▼" };
const GREY = "#98a2b3";
const SCALE = [[0, COLOURS[0]], [0.5, "#c9c5bd"], [1, COLOURS[1]]];
const BY_LEVEL = "sentiment level";
const SVG_POINTS = 5000; // More need WebGL.
const HOVER_WIDTH = 36;
const HOVER_LINES = 12;
const CLEAR = { paper_bgcolor: "rgba(0,0,0,0)", plot_bgcolor: "rgba(0,0,0,0)", showlegend: false };

// Plotly reads a subset of HTML in labels, and does not wrap them.
function hoverLabel(text) {
  const lines = text.match(new RegExp(`\\S.{0,${HOVER_WIDTH}}(?=\\s|$)|\\S{1,${HOVER_WIDTH}}`, "gu")) ?? [];
  const shown = lines.length > HOVER_LINES ? [...lines.slice(0, HOVER_LINES), "…"] : lines;
  const entities = { "&": "&amp;", "<": "&lt;", ">": "&gt;" };
  return shown.map((line) => line.replace(/[&<>]/g, (sign) => entities[sign])).join("<br>");
}

function legendKey(name, colour, glyph) {
  const swatch = node("span", "swatch", glyph);
  swatch.style.color = colour;
  return node("span", "entry", swatch, name);
}

function scaleKey(low, high) {
  const ramp = node("span", "ramp");
  ramp.style.background = `linear-gradient(90deg, ${SCALE.map(([, colour]) => colour)})`;
  return node("span", "entry", low, ramp, high);
}

// Plotly's traces for one colouring, each with its entry in the legend.
function layers(map, hovers, colouring) {
  const type = map.texts.length > SVG_POINTS ? "scattergl" : "scatter";
  const size = map.texts.length > 300 ? 6 : 10;
  function layer(rows, marker, key) {
    const [x, y, text] = [map.x, map.y, hovers].map((column) => rows.map((row) => column[row]));
    return { key, trace: { type, mode: "markers", x, y, text, hoverinfo: "text", marker: { size, ...marker } } };
  }
  const rows = map.texts.map((_, row) => row);
  if (colouring === BY_LEVEL) {
    const marker = { color: map.levels, colorscale: SCALE, cmin: 1, cmax: 20 };
    return [layer(rows, marker, scaleKey("scathing", "glowing"))];
  }
  const labels = map.labels[colouring];
  const names = [...new Set(labels)].filter((name) => name !== null).sort();
  const symbols = Object.keys(SYMBOLS);
  return [...names, ...(labels.includes(null) ? [null] : [])].map((name, index) => {
    const color = name === null ? GREY : COLOURS[index % COLOURS.length];
    const symbol = name === null ? "circle" : symbols[index % symbols.length];
    const key = legendKey(name ?? "unclear", color, SYMBOLS[symbol]);
    return layer(rows.filter((row) => labels[row] === name), { color, symbol }, key);
  });
}

function paddedRange(values) {
  const [low, high] = [Math.min, Math.max].map((pick) => values.reduce((a, b) => pick(a, b)));
  const margin = 0.05 * (high - low) || 1;
  return [low - margin, high + margin];
}

// Plotly cannot size a hidden plot, and does not notice when its tab is shown.
function followSize(canvas) {
  new ResizeObserver(() => {
    if (canvas.data && canvas.offsetWidth) Plotly.Plots.resize(canvas);
  }).observe(canvas);
}

// The result has the whole `view`, plotly's `canvas`, `draw(traces)`, which lays those on top, and
// `offer(labels)`, which adds colourings to the map's own.
function textMap(map) {
  const hovers = map.texts.map(hoverLabel);
  const own = map.labels;
  const choice = node("select");
  offer({});
  const legend = node("div", "legend");
  const canvas = node("div", "canvas");
  const whole = () => [paddedRange(map.x), paddedRange(map.y)];
  const inView = () => (canvas.layout ? [canvas.layout.xaxis.range, canvas.layout.yaxis.range] : whole());
  let overlays = [];

  function offer(labels) {
    const before = [...choice.options].map((option) => option.value);
    map = { ...map, labels: { ...own, ...labels } };
    const colourings = [...Object.keys(map.labels), ...(map.levels ? [BY_LEVEL] : [])];
    const wanted = [...Object.keys(labels).filter((name) => !before.includes(name)), choice.value, "topic"];
    choice.replaceChildren(...colourings.map((name) => new Option(name, name)));
    choice.value = wanted.find((name) => colourings.includes(name)) ?? colourings[0];
  }

  function draw(traces = overlays) {
    overlays = traces;
    const drawn = layers(map, hovers, choice.value);
    legend.replaceChildren(...drawn.map((layer) => layer.key));
    const opacity = overlays.length ? 0.45 : 0.85;
    const [xaxis, yaxis] = inView().map((range) => ({ visible: false, range: [...range] }));
    const layout = { ...CLEAR, xaxis, yaxis, dragmode: "pan", margin: { l: 0, r: 0, t: 0, b: 0 } };
    layout.hoverlabel = { bgcolor: "#1e293b", font: { color: "#fff" }, align: "left" };
    const config = { displayModeBar: false, scrollZoom: true, doubleClick: false, showTips: false };
    const under = drawn.map(({ trace }) => ({ ...trace, opacity }));
    Plotly.react(canvas, [...under, ...overlays], layout, config);
  }

  function zoomButton(caption, name, ranges) {
    const button = node("button", "", caption);
    button.ariaLabel = name;
    button.onclick = () => {
      const [across, up] = ranges();
      Plotly.relayout(canvas, { "xaxis.range": across, "yaxis.range": up });
    };
    return button;
  }

  const scaled = (factor) => () =>
    inView().map(([low, high]) => [-1, 1].map((side) => (low + high + side * factor * (high - low)) / 2));
  const zoom = node(
    "span",
    "zoom",
    zoomButton("+", "Zoom in", scaled(0.6)),
    zoomButton("−", "Zoom out", scaled(1 / 0.6)),
    zoomButton("Reset", "Reset zoom", whole),
  );
  choice.onchange = () => draw();
  followSize(canvas);
  const tools = node("div", "tools", node("label", "", "Colour by ", choice), zoom);
  return { view: node("div", "text-map", tools, canvas, legend), canvas, draw, offer };
}
