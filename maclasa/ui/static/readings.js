// The texts of what is drawn on the map. The value: nothing yet, {error}, or {tracks, seed}.

function texts(track, index) {
  const numbers = numbersOf(track);
  const rows = track.points.map(({ text }, step) => {
    const badge = node("span", "badge", { star: "★", dots: "○", line: `${numbers[step]}` }[track.style]);
    badge.style.background = inkOf(track, index);
    const repeated = text === track.points[step - 1]?.text;
    return node("li", "", badge, repeated ? node("p", "note", "the same") : node("p", "text", text));
  });
  return node("section", "card stack", node("strong", "", track.name), node("ol", "", ...rows));
}

function probabilities({ name, curves }) {
  const series = curves.map(({ name, values }) => ({ name: `${name} ${Math.round(100 * values.at(-1))}%`, values }));
  return node("div", "", node("b", "", name), lineChart(series, `${name}: probabilities over time`));
}

function contents({ error, tracks, seed }) {
  if (error) return [refusal(error)];
  if (!tracks) return [node("p", "empty", "Click the map, or try an example.")];
  const charts = tracks.filter((track) => track.curves).map(probabilities);
  const caption = node("p", "note", "Each attribute's probability over time");
  const race = charts.length ? [node("section", "card stack", caption, node("div", "race", ...charts))] : [];
  const note = `The model's texts are machine-written, and not factual.${charts.length ? ` Seed ${seed}.` : ""}`;
  return [...race, ...tracks.map(texts), node("p", "note", note)];
}

const list = node("div", "stack");
list.ariaLive = "polite";
mount(list, (value) => list.replaceChildren(...contents(value)));
