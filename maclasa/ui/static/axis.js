// The Axis tab. `data.views` holds the atlas before and after the flow.

const TITLES = ["Before the flow", "After the flow"];
const GRID = "rgba(128, 140, 160, 0.25)";
const STILL = { staticPlot: true };

function frame(across, up, upRange) {
  const axis = (text) => ({ title: { text, standoff: 6 }, gridcolor: GRID, zeroline: false });
  const margin = { l: 46, r: 8, t: 6, b: 40 };
  return { ...CLEAR, margin, xaxis: axis(across), yaxis: { ...axis(up), range: upRange } };
}

function figure({ x, y, dimensions, positive, correlations }, index) {
  const [cloud, bars] = ["cloud", "bars"].map((name) => node("div", `plain ${name}`));
  const [best, next] = dimensions.map((dimension) => correlations[dimension].toFixed(2));
  const [across, up] = dimensions.map((dimension) => `dimension ${dimension + 1}`);
  const summary = `Correlation with sentiment: ${best} for ${across}, ${next} for the best of the rest.`;
  const card = node("section", "card stack", node("strong", "", TITLES[index]), node("p", "note", summary), cloud, bars);
  function draw() {
    const marker = { color: positive, colorscale: SCALE, cmin: 0, cmax: 1, size: 4, opacity: 0.8 };
    const title = index ? `${across}: the sentiment axis` : across;
    Plotly.react(cloud, [{ x, y, marker, mode: "markers" }], frame(title, up), STILL);
    const heights = { type: "bar", x0: 1, y: correlations, width: 1, marker: { color: "#6366f1" } };
    const layout = frame("dimension", "correlation", [0, 1]);
    layout.xaxis.range = [-2, correlations.length + 3];
    Plotly.react(bars, [heights], layout, STILL);
  }
  [cloud, bars].forEach(followSize);
  return { card, draw };
}

const figures = data.views.map(figure);
const cards = node("div", "pair", ...figures.map(({ card }) => card));
const legend = node("div", "legend", "The map's texts, as our classifier rates them:", scaleKey("negative", "positive"));
mount(node("div", "stack", cards, legend), () => figures.forEach(({ draw }) => draw()));
