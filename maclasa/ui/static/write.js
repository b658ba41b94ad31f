// Draws the Write tab's value: nothing yet, {error}, or {seed, samples}.
// Gradio provides `element`, `props` and `watch`.

function node(tag, className, text = "") {
  const created = document.createElement(tag);
  created.className = className;
  created.textContent = text;
  return created;
}

function meter({ label, probability }) {
  const percent = `${Math.round(100 * probability)}%`;
  const fill = node("span", "fill");
  fill.style.width = percent;
  const bar = node("span", "bar");
  bar.append(fill);
  const whole = node("span", "meter");
  whole.append(bar, `${label} ${percent}`);
  return whole;
}

function card({ text, matches, meters }) {
  const scores = node("div", "scores");
  scores.append(...meters.map(meter));
  if (!matches) scores.append(node("span", "miss", "Misses what you asked for"));
  const whole = node("article", "sample");
  whole.append(node("p", "text", text), scores);
  return whole;
}

function contents(value) {
  if (value?.error) return [node("p", "refusal", value.error)];
  if (!value?.samples) return [node("p", "empty", "Your texts will appear here.")];
  const note = `Machine-written, and not factual. Bars show our classifiers' probabilities. Seed ${value.seed}.`;
  return [...value.samples.map(card), node("p", "note", note)];
}

function draw() {
  element.querySelector(".results").replaceChildren(...contents(props.value));
}

draw();
watch("value", draw);
