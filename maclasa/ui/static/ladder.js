// The Rewrite tab's value: nothing yet, {error}, or {levels, source, note, seed}. Scrubbing sends no request.

function marked({ pieces }) {
  return pieces.map((piece, index) => (index % 2 ? node("mark", "", piece) : piece));
}

function copyButton(readText) {
  const button = node("button", "copy", "Copy");
  button.onclick = async () => {
    try {
      await navigator.clipboard.writeText(readText());
      button.textContent = "Copied";
    } catch {
      button.textContent = "Select it to copy"; // The browser refuses on plain HTTP.
    }
    setTimeout(() => (button.textContent = "Copy"), 1500);
  };
  return button;
}

function scrubber(count, source) {
  const slider = Object.assign(node("input"), { type: "range", min: 1, max: count, value: source });
  slider.ariaLabel = "Sentiment level";
  const origin = node("span", "origin", "original");
  origin.style.setProperty("--place", (source - 1) / (count - 1));
  const ends = node("div", "ends note", node("span", "", "scathing"), node("span", "", "glowing"));
  return [slider, node("div", "scrubber", ends, slider, node("div", "rail", origin))];
}

function allLevels(levels, source) {
  const rows = levels.map((level, index) => {
    const copy = copyButton(() => level.pieces.join(""));
    copy.title = `Copy level ${index + 1}`;
    const number = node("span", "number", `${index + 1}`);
    const kind = index + 1 === source ? "source" : "";
    return node("li", kind, number, node("p", "", ...marked(level)), copy);
  });
  return node("details", "", node("summary", "", "All levels"), node("ol", "levels", ...rows));
}

function contents({ error, levels, source, note, seed }) {
  if (error) return [refusal(error)];
  if (!levels) return [node("p", "empty", "Loading the model…")];
  const count = levels.length;
  const [slider, scrub] = scrubber(count, source);
  const heading = node("strong", "heading");
  const text = node("p", "text");
  text.ariaLive = "polite";
  const chart = lineChart(
    [
      { values: levels.map((level) => (level.sentiment - 1) / (count - 1)) },
      { values: levels.map((level) => level.overlap) },
    ],
    "Measured sentiment, and words shared with the original, by level",
  );
  slider.oninput = () => {
    const number = slider.valueAsNumber;
    const level = levels[number - 1];
    const measured = Math.min(count, Math.max(1, level.sentiment));
    heading.textContent = `Level ${number}${number === source ? " · your original" : ""}`;
    slider.ariaValueText = heading.textContent;
    text.dataset.side = number < source ? "down" : "up";
    text.replaceChildren(...marked(level));
    chart.point(number - 1, [
      `measured sentiment ${measured.toFixed(0)} of ${count}`,
      `words shared ${Math.round(100 * level.overlap)}%`,
    ]);
  };
  const list = allLevels(levels, source);
  // Another take of the same text stays where the visitor was.
  if (view.dataset.original === levels[source - 1].pieces[0] && view.querySelector("input")) {
    slider.value = view.querySelector("input").value;
    list.open = view.querySelector("details").open;
  }
  view.dataset.original = levels[source - 1].pieces[0];
  slider.oninput();
  const top = node("div", "spread", heading, copyButton(() => text.textContent));
  return [
    ...(note ? [refusal(note)] : []),
    node("div", "card stack", scrub, top, text, chart),
    list,
    node("p", "note", `Highlighted words are machine-written. Seed ${seed}.`),
  ];
}

const view = node("div", "stack");
let first = true;
mount(view, (value) => {
  view.replaceChildren(...contents(value));
  // On a phone the slider is above the button that was just pressed.
  if (!first) view.firstChild.scrollIntoView({ block: "nearest" });
  first &&= !value.levels;
});
