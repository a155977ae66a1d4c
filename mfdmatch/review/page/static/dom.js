// Building blocks. Users' text reaches the page only as text nodes, never as markup.
const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent), layout = data.layout;
const number = (count) => count.toLocaleString("en");
const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
const range = (length, start = 0) => Array.from({ length }, (_, at) => start + at);
const listed = (names) => names.length < 2 ? names.join("") : `${names.slice(0, -1).join(", ")} and ${names.at(-1)}`;
const isolated = (text) => /[\u0590-\u08ff\u202a-\u202e\u2066-\u2069]/.test(text) ? `\u2068${text}\u2069` : text;
const present = (children) => children.filter((child) => child || child === 0);

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...present(children));
  return made;
}

function button(label, action, className = "", key = "") {
  const made = element("button", className, label, key && " ", key && element("kbd", "", key));
  made.addEventListener("click", action);
  return made;
}

function styled(node, style) {
  Object.assign(node.style, style);
  return node;
}

// Our own words, in which rules are in backticks and a right-to-left name must not reorder what is around it.
function prose(text) {
  const guarded = (part) => part.replace(/[\u0590-\u08ff]+(?: [\u0590-\u08ff]+)*/g, isolated);
  return text.split(/`([^`]+)`/).map((part, at) => at % 2 ? element("code", "", part) : guarded(part));
}

// Replaces what a node holds, and keeps the keyboard's place if a control with the same name comes back.
function fill(node, ...children) {
  const name = node.contains(document.activeElement) && document.activeElement.dataset.name;
  node.replaceChildren(...present(children));
  if (name) [...node.querySelectorAll("[data-name]")].find((own) => own.dataset.name === name)?.focus({ preventScroll: true });
}

function named(name, node) {
  node.dataset.name = name;
  return node;
}

// Wraps a slow load so that only the answer to the last call is used.
function latestOnly() {
  let calls = 0;
  return async (loading, use) => {
    const call = ++calls, loaded = await loading;
    if (call === calls) use(loaded);
  };
}

const dialog = {
  keys: {},
  get isOpen() { return byId("dialog").open; },
  show(content, keys = {}) {
    fill(byId("dialog-body"), content);
    this.keys = keys;
    if (!this.isOpen) byId("dialog").showModal();
  },
  close: () => byId("dialog").close(),
};
byId("close").addEventListener("click", dialog.close);
byId("dialog").addEventListener("click", (event) => event.target === byId("dialog") && dialog.close());

// Each view adds itself here: `show()` draws it, `refresh()` follows a change, and `keys` are its shortcuts.
const views = {};
