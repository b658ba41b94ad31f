// A small line chart of shares from 0 to 1. Series differ in dash as well as in colour.

function shape(tag, attributes) {
  const created = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) created.setAttribute(name, value);
  return created;
}

// `series` is [{name, values}]. The result's `point(index, captions)` moves a cursor along it.
function lineChart(series, description) {
  const x = (index) => (100 * index) / (series[0].values.length - 1);
  const y = (share) => 97 - 94 * Math.min(1, Math.max(0, share));
  const svg = shape("svg", { viewBox: "0 0 100 100", preserveAspectRatio: "none", role: "img" });
  svg.ariaLabel = description;
  for (const share of [0, 0.5, 1]) {
    svg.append(shape("path", { class: "grid", d: `M0 ${y(share)}H100` }));
  }
  const cursor = svg.appendChild(shape("path", { class: "cursor" }));
  const keys = series.map(({ name, values }, index) => {
    const points = values.map((share, step) => `${x(step)},${y(share)}`).join(" ");
    svg.append(shape("polyline", { class: `series-${index % 2}`, points }));
    return node("span", `key series-${index % 2}`, name);
  });
  const chart = node("figure", "chart", svg, node("figcaption", "note", ...keys));
  chart.point = (index, captions) => {
    cursor.setAttribute("d", `M${x(index)} 0V100`);
    keys.forEach((key, which) => key.replaceChildren(captions[which]));
  };
  return chart;
}
