"use strict";
// Cells reach the page only as text nodes, never as markup.
const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
const range = (length, start = 0) => Array.from({ length }, (_, at) => start + at);
const fileName = (side) => data.files[0] === data.files[1] ? ["left", "right"][side] : data.files[side];

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

// ---- Differences

const wordsOf = (text) => text.match(/[\p{L}\p{M}\p{N}]+|[^]/gu) ?? [];

// The lengths of the two ends that a text shares with another, if they are most of it; else null.
function closely(text, other) {
  const a = [...text], b = [...other], most = Math.min(a.length, b.length);
  let start = 0, end = 0;
  while (start < most && a[start] === b[start]) start++;
  while (start + end < most && a.at(-1 - end) === b.at(-1 - end)) end++;
  return 2 * (start + end) < a.length ? null : [start, end];
}

function markedStretch(text, other) {
  const a = [...text], [start, end] = closely(text, other) ?? [0, 0];
  if (a.length && start + end === a.length) return [element("mark", "slight", text)]; // it only lacks some letters
  const piece = (from, to) => a.slice(from, to).join("");
  return a.length ? [piece(0, start), element("mark", "", piece(start, a.length - end)), piece(a.length - end)] : [];
}

// The text, with whatever is not in its longest common run of words with the other marked.
function marked(text, other) {
  if (!text || !other || text === other) return text ? [text] : [];
  const a = wordsOf(text), b = wordsOf(other), width = b.length + 1, common = new Uint16Array((a.length + 1) * width);
  for (let i = a.length - 1; i >= 0; i--) {
    for (let j = b.length - 1; j >= 0; j--) {
      const at = i * width + j, kept = a[i] === b[j] ? common[at + width + 1] + a[i].length : 0;
      common[at] = Math.max(kept, common[at + width], common[at + 1]);
    }
  }
  const nodes = [];
  let i = 0, j = 0, own = "", theirs = "";
  while (i < a.length || j < b.length) {
    const at = i * width + j;
    const isGap = own && !/[\p{L}\p{N}]/u.test(a[i]) && a[i + 1] !== b[j + 1] && !closely(own, theirs);
    if (a[i] === b[j] && isGap) [own, theirs] = [own + a[i++], theirs + b[j++]]; // one mark for a run of changed words
    else if (a[i] === b[j]) {
      nodes.push(...markedStretch(own, theirs), a[i]);
      [own, theirs, i, j] = ["", "", i + 1, j + 1];
    } else if (j === b.length || (i < a.length && common[at + width] >= common[at + 1])) own += a[i++];
    else theirs += b[j++];
  }
  return [...nodes, ...markedStretch(own, theirs)];
}

// A number or time is marked by its value and not its spelling: 0 is equal, 1 a little off, and 2 far off.
const markedValue = (text, off) => !text ? [] : [off ? element("mark", off === 1 ? "slight" : "", text) : text];

// ---- Review

const questions = data.questions, total = questions.ids.length, storageKey = `mfdmatch ${byId("data").dataset.key}`;
let answers = {}, unsaved = false;
try {
  answers = JSON.parse(localStorage.getItem(storageKey)) ?? {};
} catch {} // storage may be turned off; marks then last as long as the page
let current = Math.max(0, range(total).findIndex((at) => !answers[at]));

function weightBar(logOdds) {
  const bar = element("i", logOdds < 0 ? "against" : "");
  bar.style.width = `${Math.min(90, Math.abs(logOdds) * 14)}px`;
  return element("div", "weight", element("span", "", (logOdds > 0 ? "+" : "") + logOdds.toFixed(1)), bar);
}

function pairRows() {
  const { ids, sides, cells } = questions.rows, ends = [2 * current, 2 * current + 1];
  const names = ends.map((row) => `Row ${ids[row]}${data.files.length > 1 ? ` of ${fileName(sides[row])}` : ""}`);
  const rows = data.columns.map((name, column) => {
    const [left, right] = ends.map((row) => cells[column][row]), used = data.used[column];
    const [found, logOdds] = questions.evidence[current][column] ?? [used ? "" : "not compared"];
    const differ = used && found !== "equal" && found !== "missing" && left && right;
    const cell = (own, other) => data.clusters.departures[column] && own.length !== other.length
      ? markedValue(own, differ ? 2 : 0) : marked(own, differ && other);
    return element(
      "tr", used ? "" : "unused", element("th", "", name),
      element("td", "", ...cell(left, right)), element("td", "", ...cell(right, left)),
      element("td", "", found), element("td", "", logOdds == null || found === "missing" ? "" : weightBar(logOdds)),
    );
  });
  return [element("tr", "", ...["", ...names, "Found", "Evidence"].map((name) => element("th", "", name))), ...rows];
}

function showQuestion() {
  const given = Object.values(answers), same = given.filter((answer) => answer === "same").length;
  const earlier = data.labels.length ? `, and ${counted(data.labels.length, "earlier label")}` : "";
  byId("tally").textContent = `${same} same, ${given.length - same} different${earlier}`;
  byId("save").disabled = !given.length && !data.labels.length;
  if (!total) return;
  const [left, right] = questions.clusters[current], answer = answers[current] ?? "";
  const standing = left === right ? `together in cluster ${left}` : `apart, in clusters ${left} and ${right}`;
  byId("position").textContent = `Pair ${current + 1} of ${total}`;
  byId("standing").textContent = `score ${questions.scores[current].toFixed(3)}, now ${standing}`;
  Object.assign(byId("answer"), { className: answer, textContent: answer && `marked ${answer}` });
  [...byId("steps").children].forEach((step, at) => {
    step.className = `${answers[at] ?? ""} ${at === current ? "current" : ""}`;
  });
  byId("pair").replaceChildren(...pairRows());
}

function goTo(at) {
  current = Math.max(0, Math.min(total - 1, at));
  showQuestion();
}

function mark(answer) {
  if (!total) return;
  if (answer) answers[current] = answer;
  else delete answers[current];
  unsaved = true;
  try {
    localStorage.setItem(storageKey, JSON.stringify(answers));
  } catch {}
  goTo(current + (answer ? 1 : 0));
}

// On a pair with no mark, this undoes the one before.
function clearMark() {
  if (!answers[current] && answers[current - 1]) current--;
  mark(null);
}

function saveLabels() {
  const given = Object.entries(answers).map(([at, answer]) => [...questions.ids[at], answer]);
  const quoted = (cell) => /[",;|\t\r\n]/.test(cell) ? `"${cell.replaceAll('"', '""')}"` : cell;
  const lines = [["left_id", "right_id", "label"], ...data.labels, ...given].map((row) => row.map(quoted).join(",") + "\n");
  const href = URL.createObjectURL(new Blob(lines, { type: "text/csv" }));
  Object.assign(element("a"), { href, download: "labels.csv" }).click();
  unsaved = false;
}

const actions = {
  same: () => mark("same"), different: () => mark("different"), clear: clearMark,
  back: () => goTo(current - 1), next: () => goTo(current + 1), save: saveLabels,
};
const keys = { s: "same", d: "different", u: "clear", arrowleft: "back", arrowright: "next", w: "save" };
for (const [id, action] of Object.entries(actions)) byId(id).addEventListener("click", action);

addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches("input, select")) return;
  const id = keys[event.key.toLowerCase()], moves = id === "back" || id === "next";
  if (event.key === "/") {
    event.preventDefault();
    byId("clusters").scrollIntoView();
    byId("search").focus();
  }
  if (!id || (event.repeat && !moves)) return;
  const { top, bottom } = byId("question").getBoundingClientRect();
  if (id === "save" || (top < innerHeight - 160 && bottom > 160)) {
    event.preventDefault();
    byId(id).click();
  } else if (!moves) byId("review").scrollIntoView(); // a pair that is out of sight is shown, not marked
});
addEventListener("beforeunload", (event) => unsaved && Object.keys(answers).length && event.preventDefault());

for (const at of range(total)) byId("steps").appendChild(element("i")).addEventListener("click", () => goTo(at));
if (!total) {
  byId("question").hidden = true;
  byId("advice").textContent = "No pair is in doubt.";
}
showQuestion();

// ---- Clusters

const PAGE = 10, FOLDED_ROWS = 12, LONG_CELL = 40;
const clusters = data.clusters, members = clusters.rows, starts = [0];
for (const shown of clusters.shown) starts.push(starts.at(-1) + shown);
const rowsOf = (cluster) => range(clusters.shown[cluster], starts[cluster]);
const folded = (text) => text.normalize("NFKD").replace(/[\u0300-\u036f]/g, "").toLowerCase();
const isAlone = (cluster) => clusters.sizes[cluster] === 1;
const orders = {
  weakest: (a, b) => isAlone(a) - isAlone(b) || clusters.weakest[a] - clusters.weakest[b],
  largest: (a, b) => clusters.sizes[b] - clusters.sizes[a],
  id: (a, b) => clusters.ids[a] - clusters.ids[b],
};
let searchable = null, hits = new Set(), listed = [];

function commonest(texts) {
  const counts = new Map();
  for (const text of texts) if (text) counts.set(text, (counts.get(text) ?? 0) + 1);
  return [...counts].reduce((best, entry) => entry[1] > best[1] ? entry : best, ["", 0]);
}

function memberTable(cluster, rows) {
  const all = rowsOf(cluster), twoFiles = data.files.length > 1;
  const usual = members.cells.map((column) => commonest(all.map((row) => column[row])));
  const header = [...(twoFiles ? ["file"] : []), "id", "score", ...data.columns].map((name) => element("th", "", name));
  const lines = rows.map((row) => {
    const score = members.scores[row];
    const cells = members.cells.map((column, at) => {
      const [text, count] = usual[at], own = column[row];
      // With no value in the lead, the first is compared with the next, so that both sides of a difference show.
      const other = own === text && count === 1 ? all.map((row) => column[row]).find((cell) => cell && cell !== own) : text;
      const className = `${data.used[at] ? "" : "unused"} ${own.length > LONG_CELL ? "long" : ""}`;
      const off = clusters.departures[at]?.[row];
      return element("td", className, ...(off == null ? marked(own, data.used[at] && other) : markedValue(own, off)));
    });
    return element(
      "tr", hits.has(row) ? "hit" : "", ...(twoFiles ? [element("td", "unused", fileName(members.sides[row]))] : []),
      element("td", "unused", members.ids[row]),
      element("td", score >= 0 && score < 0.8 ? "doubtful" : "unused", score < 0 ? "" : score.toFixed(2)), ...cells,
    );
  });
  return element("table", "", element("tr", "", ...header), ...lines);
}

function clusterCard(cluster) {
  const rows = rowsOf(cluster), size = clusters.sizes[cluster], isLong = rows.length > FOLDED_ROWS + 3;
  const facts = [counted(size, "row")];
  if (size > 1) facts.push(`lowest score ${clusters.weakest[cluster].toFixed(2)}`);
  if (size > rows.length) facts.push(`only the ${rows.length} least certain are here`);
  if (isLong) rows.sort((a, b) => hits.has(b) - hits.has(a) || members.scores[a] - members.scores[b]);
  const title = element("div", "bar", element("strong", "", `Cluster ${clusters.ids[cluster]}`), element("span", "note", facts.join(", ")));
  const table = element("div", "scroll", memberTable(cluster, isLong ? rows.slice(0, FOLDED_ROWS) : rows));
  const card = element("article", "card", title, table);
  if (isLong) {
    card.appendChild(element("button", "", `${rows.length - FOLDED_ROWS} more rows`)).addEventListener("click", (event) => {
      table.replaceChildren(memberTable(cluster, rows));
      event.target.remove();
    });
  }
  return card;
}

function showMore() {
  const list = byId("list");
  list.append(...listed.slice(list.children.length, list.children.length + PAGE).map(clusterCard));
  byId("more").hidden = list.children.length >= listed.length;
}

function search() {
  const query = byId("search").value.trim(), words = folded(query).split(/\s+/).filter(Boolean);
  const named = /^#\d+$/.test(query) ? clusters.ids.indexOf(query.slice(1)) : -1;
  listed = named < 0 ? range(clusters.ids.length).sort(orders[byId("order").value]) : [named];
  hits = new Set();
  if (words.length && named < 0) {
    searchable ??= members.ids.map((id, row) => folded([id, ...members.cells.map((column) => column[row])].join("\n")));
    searchable.forEach((text, row) => words.every((word) => text.includes(word)) && hits.add(row));
    const hasId = new Set(listed.filter((cluster) => rowsOf(cluster).some((row) => members.ids[row] === query)));
    listed = [...hasId, ...listed.filter((cluster) => !hasId.has(cluster) && rowsOf(cluster).some((row) => hits.has(row)))];
  }
  const rows = words.length && named < 0 ? `${counted(hits.size, "row")} found in ` : "";
  byId("found").textContent = `${rows}${counted(listed.length, "cluster")}${listed.length ? "; what differs from a column's usual value is marked" : ""}`;
  byId("list").replaceChildren();
  showMore();
}

byId("search").addEventListener("input", search);
byId("order").addEventListener("change", search);
byId("more").addEventListener("click", showMore);
search();
