// The Teach tab's value: nothing yet, {error}, or {aspects, samples}. `data.limit` is in bytes.

function button(caption, name, onclick) {
  return Object.assign(node("button", "copy", caption), { ariaLabel: `${caption} ${name}`, onclick });
}

function download(name, content) {
  const href = URL.createObjectURL(new Blob([content], { type: "application/jsonl" }));
  Object.assign(node("a"), { href, download: `${name}.jsonl` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 1000);
}

function card({ name, report, separates, file }) {
  const actions = node(
    "span",
    "actions",
    button("Download", name, () => download(name, file)),
    button("Forget", name, () => trigger("delete", { name })),
  );
  const top = node("div", "spread", node("strong", "", name), actions);
  return node("section", "card stack aspect", top, separates ? node("p", "", report) : refusal(report));
}

function sample({ label, text }) {
  return node("article", "card", node("p", "note", label), node("p", "text", text));
}

function filePicker() {
  const input = Object.assign(node("input"), { type: "file", accept: ".csv,.tsv,.jsonl" });
  input.onchange = () => {
    const [file] = input.files;
    if (!file) return;
    if (file.size > data.limit) return draw({ error: `The file is past ${data.limit / 1e6} MB, the limit.` });
    const reader = new FileReader();
    reader.onload = () => trigger("upload", { file: file.name, content: reader.result.split(",")[1] ?? "" });
    reader.onloadend = () => (input.value = "");
    reader.readAsDataURL(file);
  };
  const hint = node("span", "note", "A download from here, or a CSV with the columns text and label.");
  return node("label", "card stack", node("strong", "", "Or load a file"), hint, input);
}

const list = node("div", "stack");
list.ariaLive = "polite";
let known = []; // A refusal leaves the aspects as they were.

function draw({ error, aspects = known, samples = [] }) {
  known = aspects;
  const where = "Use it under Write and Map. It is gone when you leave, unless you download it.";
  list.replaceChildren(
    ...(error ? [refusal(error)] : []),
    ...(aspects.length ? [...aspects.map(card), node("p", "note", where)] : []),
    ...(aspects.length || error ? [] : [node("p", "empty", "Your aspects will appear here.")]),
    ...samples.map(sample),
    ...(samples.length ? [node("p", "note", "Machine-written, and not factual.")] : []),
  );
}

mount(node("div", "stack", list, filePicker()), draw);
