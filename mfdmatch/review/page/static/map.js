// A column's categories: accept or refuse what is proposed, and rename.
const PAGE = 40, MOST_HINTS = 2000;
let column = data.columns[0], categories = [], limit = PAGE, queue = Promise.resolve();
const quoted = (text) => `“${isolated(text)}”`;
const total = (lines) => lines.reduce((sum, line) => sum + line.rows, 0);
const members = (category) => category.values.filter((line) => line.inside);

function say(text, isBad = false) {
  byId("status-text").textContent = text;
  Object.assign(byId("status"), { hidden: false, className: isBad ? "bad" : "" });
}

// One request at a time, so that quick answers arrive in order.
function send(path, body, said) {
  const asked = [["column", column]];
  return queue = queue.then(async () => {
    const found = await ask(path, asked, body);
    categories = found.categories;
    byId("undo").disabled = !found.canUndo;
    if (said) say(said);
    draw();
  }).catch((error) => say(error.message, true));
}

function rename(category) {
  const input = Object.assign(element("input"), { value: category.name, dir: "auto", ariaLabel: "Name", required: true });
  const names = new Set([...members(category).map((line) => line.value), ...categories.slice(0, MOST_HINTS).map(({ name }) => name)]);
  const hints = Object.assign(element("datalist", "", ...[...names].map((name) => new Option(name, name))), { id: "names" });
  input.setAttribute("list", "names");
  const note = element("p", "note", "Type any name. The name of another category joins the two.");
  const form = element("form", "", element("h2", "", `Rename ${quoted(category.name)}`), input, hints, note, element("button", "primary", "Rename"));
  form.id = "renaming";
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    dialog.close();
    send("rename", { value: members(category)[0].value, name: input.value }, `${quoted(category.name)} is now ${quoted(input.value)}.`);
  });
  dialog.show(form);
  input.select();
}

function choice(label, action, line, isChosen, style, said) {
  const made = button(label, () => send(action, { value: line.value }, said), isChosen ? style : "");
  made.ariaPressed = isChosen;
  made.dataset.action = action;
  return named(`${action} ${line.value}`, made);
}

function valueRow(category, line) {
  const value = quoted(line.value), name = quoted(category.name), isJoinedByHand = !line.state && line !== category.values[0];
  const why = line.state && `${line.state}: ${line.reason}, ${line.confidence.toFixed(2)}`;
  const choices = [
    line.state && choice("Accept", "accept", line, line.state === "accepted", "same", `${value} goes to ${name}.`),
    (line.state || isJoinedByHand) && choice("Refuse", "refuse", line, line.state === "refused", "different", `${value} stays apart.`),
  ];
  return element(
    "tr", `${line.inside ? "" : "outside"} ${line.state === "suggested" ? "open" : ""}`,
    element("td", "", element("bdi", "spelling", line.value.replace(/^\s+|\s+$/g, (gap) => gap.length > 3 ? "␣…" : "␣".repeat(gap.length)))),
    element("td", "note", counted(line.rows, "row")),
    element("td", "note", why),
    element("td", "", element("div", "actions", ...choices)),
  );
}

function card(category) {
  const title = element("h2", "", element("bdi", "", category.name)), size = element("span", "chip", counted(total(members(category)), "row"));
  const renamer = named(`rename ${category.values[0].value}`, button("Rename", () => rename(category), "link"));
  const table = element("table", "", ...category.values.map((line) => valueRow(category, line)));
  return element("article", "card category", element("div", "bar", title, size, renamer), table);
}

function draw() {
  const query = byId("search").value.trim().toLowerCase(), lines = categories.flatMap(({ values }) => values);
  const isWanted = ({ name, values }) => query
    ? [name, ...values.map((line) => line.value)].some((text) => text.toLowerCase().includes(query))
    : byId("shown").value === "all" || values.length > 1 || values[0].value !== name;
  const wanted = categories.filter(isWanted), open = lines.filter((line) => line.state === "suggested").length;
  const inside = lines.filter((line) => line.inside).length;
  byId("counts").textContent = `${counted(inside, "value")} become ${number(categories.length)}; ${counted(open, "suggestion")} open.`;
  const nothing = query ? "No value holds that text." : "Nothing to merge was found. To rename or join by hand, show every category.";
  fill(byId("list"), ...wanted.slice(0, limit).map(card), !wanted.length && element("p", "empty note", nothing));
  byId("more").hidden = wanted.length <= limit;
}

function showColumn() {
  column = data.columns[Number(location.hash.slice(1))] ?? data.columns[0];
  fill(byId("columns"), ...data.columns.map((name, at) =>
    Object.assign(element("a", "", element("bdi", "", name)), { href: `#${at}`, ariaCurrent: name === column ? "page" : null })));
  limit = PAGE;
  send("categories");
}

// The row with the keyboard's focus is the current one.
function move(step) {
  const firsts = [...document.querySelectorAll(".category .actions > :first-child")];
  const at = firsts.findIndex((first) => first.parentNode.contains(document.activeElement));
  if (at + step >= firsts.length && !byId("more").hidden) return byId("more").click(), move(step);
  firsts[Math.max(at + step, 0)]?.focus();
}

function answer(action) {
  const own = document.activeElement.closest(".actions");
  own?.querySelector(`[data-action=${action}]`)?.click();
  move(1);
}

const undo = () => byId("undo").disabled || send("undo", {}, "Undone.");
const keys = { a: () => answer("accept"), r: () => answer("refuse"), u: undo, arrowdown: () => move(1), arrowup: () => move(-1), "/": () => byId("search").select() };

addEventListener("keydown", (event) => {
  const action = keys[event.key.toLowerCase()];
  if (!action || event.ctrlKey || event.metaKey || event.altKey || dialog.isOpen || event.target.matches("input, select")) return;
  event.preventDefault();
  if (!event.repeat || event.key.startsWith("Arrow")) action();
});
addEventListener("hashchange", showColumn);
for (const id of ["search", "shown"]) byId(id).addEventListener("input", () => (limit = PAGE, draw()));
byId("more").addEventListener("click", () => (limit += PAGE, draw()));
byId("undo").addEventListener("click", undo);
byId("stop").addEventListener("click", () => queue.then(async () => {
  await ask("save", [], {});
  await ask("stop", [], {});
  byId("undo").disabled = byId("stop").disabled = true;
  say(`Saved to ${data.mapFile}. Give it to mfdmatch apply --map.`);
}).catch((error) => say(error.message, true)));
byId("map-file").textContent = data.mapFile;
showColumn();
