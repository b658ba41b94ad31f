// Helpers for every panel. Text enters the page only as text nodes.

function node(tag, className, ...children) {
  const created = document.createElement(tag);
  if (className) created.className = className;
  created.append(...children);
  return created;
}

function refusal(message) {
  const created = node("p", "refusal", message);
  created.role = "alert";
  return created;
}

// Show `content`, then call `draw` with each value. Gradio provides `element`, `props` and `watch`.
// It empties the panel when the value changes, so the content is put back each time.
function mount(content, draw) {
  function show() {
    const panel = element.querySelector(".panel");
    if (content.parentNode !== panel) panel.replaceChildren(content);
    draw(props.value || {});
  }
  show();
  watch("value", show);
}
