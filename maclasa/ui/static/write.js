// The Write tab's value: nothing yet, {error}, or {seed, samples}.

function meter({ label, share }) {
  const fill = node("span", "fill");
  fill.style.width = `${100 * share}%`;
  return node("span", "meter", node("span", "bar", fill), label);
}

function card({ text, matches, meters }) {
  const scores = node("div", "scores", ...meters.map(meter));
  if (!matches) scores.append(node("span", "miss", "Misses what you asked for"));
  return node("article", "card sample", node("p", "text", text), scores);
}

function contents({ error, samples, seed }) {
  if (error) return [refusal(error)];
  if (!samples) return [node("p", "empty", "Your texts will appear here.")];
  const note = `Machine-written, and not factual. Bars show our own measures. Seed ${seed}.`;
  return [...samples.map(card), node("p", "note", note)];
}

const list = node("div", "stack");
list.ariaLive = "polite";
mount(list, (value) => list.replaceChildren(...contents(value)));
