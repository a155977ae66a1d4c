// One cluster: why its rows are together, and the rows with what differs marked.
const FOLDED_ROWS = 8, CLOSE = 0.5, WEAK = 0.8, COMPARED_LETTERS = 400;
const AGREEMENT = ["agree on", "nearly agree on", "mostly agree on", "differ in"];
const ticked = new Set(), unfolded = new Set(); // of rows, so that they outlast a relink

function commonest(texts) {
  const counts = new Map();
  for (const text of texts) if (text) counts.set(text, (counts.get(text) ?? 0) + 1);
  return [...counts].reduce((best, entry) => entry[1] > best[1] ? entry : best, ["", 0]);
}

// How a column bears on a cluster, as a place in AGREEMENT; -1 if it has no say.
function disagreement(members, at) {
  const filled = members.filter(({ cells }) => cells[at].trim()), [usual] = commonest(filled.map(({ cells }) => cells[at]));
  if (!layout.columns[at].used || filled.length < 2) return -1;
  const offs = filled.map(({ cells, departures }) => {
    if (cells[at] === usual && !departures[at]) return 0;
    const alike = likeness(clipped(cells[at], COMPARED_LETTERS), clipped(usual, COMPARED_LETTERS));
    return departures[at] ?? (alike === 1 && cells[at].length <= COMPARED_LETTERS ? 0 : alike >= CLOSE ? 1 : 2);
  });
  const far = offs.filter((off) => off === 2).length;
  return far ? 3 * far < offs.length ? 2 : 3 : Math.max(...offs);
}

function whyTogether({ members, size }) {
  const levels = layout.columns.map((_, at) => disagreement(members, at));
  const cells = present(AGREEMENT.map((words, level) => {
    const names = layout.columns.filter((_, at) => levels[at] === level).map(({ name }) => isolated(name));
    return names.length > 0 && `${words} ${listed(names)}`;
  })).join("; ");
  const weakest = members.filter(({ tie }) => tie).reduce((low, row) => low && low.tie.score <= row.tie.score ? low : row, null);
  const tie = weakest && `${rowName(weakest)} ${tieText(weakest.tie)}`;
  const which = size > members.length ? "The rows here" : "The rows";
  return prose(`${cells && `${which} ${cells}. `}${tie ? `${size > 2 ? "The weakest link" : "The link"}: ${tie}.` : ""}`);
}

const tieText = ({ words, to, score }) => `${words} ${isolated(to.id)}${words === "matches" ? ` at ${score.toFixed(2)}` : ""}`;

function tickBox(member) {
  const box = Object.assign(named(`tick ${member.row}`, element("input")), { type: "checkbox", checked: ticked.has(member.row), ariaLabel: `Tick row ${member.id}` });
  box.addEventListener("change", () => box.checked ? ticked.add(member.row) : ticked.delete(member.row));
  return box;
}

function tieCell({ row, tie }) {
  if (!tie) return element("td", "tie");
  const label = source.marks.labelOf([row, tie.to.row]), className = `link ${tie.score < WEAK ? "weak" : ""}`;
  const why = button(element("span", "", ...prose(tieText(tie))), () => openPair([row, tie.to.row]), className);
  return element("td", "tie", named(`why ${row}`, why), label === "different" && element("span", "chip marked different", "you said different"));
}

function memberTable({ members, size }, shown) {
  const columns = filledColumns(members), usual = layout.columns.map((_, at) => commonest(members.map(({ cells }) => cells[at])));
  const line = (member) => element(
    "tr", member.isHit ? "hit" : "",
    element("td", "id", element("label", "", size > 1 && tickBox(member), element("bdi", "", member.id))),
    manyFiles && element("td", "unused", element("bdi", "", layout.files[fileOf(member.row)])),
    size > 1 && tieCell(member),
    ...columns.map((at) => {
      const own = member.cells[at], [text, count] = usual[at], off = member.departures[at], { used } = layout.columns[at];
      // With no value in the lead, the first is compared with the next, so that both sides of a difference show.
      const other = own === text && count === 1 ? members.find(({ cells }) => cells[at] && cells[at] !== own)?.cells[at] : text;
      return cell(own, off == null ? against(used && other) : (shown) => markedValue(shown, size > 1 && off), used ? "" : "unused");
    }),
  );
  const names = present(["id", manyFiles && "file", size > 1 && "why it is here", ...columns.map((at) => layout.columns[at].name)]);
  return element("div", "scroll", element("table", "rows", headings(names), ...shown.map(line)));
}

function clusterCard(cluster, actions) {
  const { members, size } = cluster, first = members[0].row, card = element("article", "card");
  const draw = () => {
    const isFolded = members.length > FOLDED_ROWS + 2 && !unfolded.has(first);
    const notable = members.toSorted((a, b) => b.isHit - a.isHit || (a.tie?.score ?? 1) - (b.tie?.score ?? 1));
    const more = isFolded && button(`${counted(members.length - FOLDED_ROWS, "more row")}`, () => unfolded.add(first) && draw(), "link");
    const facts = size === 1 ? "one row, with no match" : `${counted(size, "row")}${size > members.length ? `; only ${members.length} are here` : ""}`;
    fill(
      card, element("div", "bar", element("h2", "", `Cluster ${cluster.id}`), element("span", "note", facts), element("span", "actions", ...actions)),
      size > 1 && element("p", "reason", ...whyTogether(cluster)),
      memberTable(cluster, isFolded ? notable.slice(0, FOLDED_ROWS) : members), more,
    );
  };
  draw();
  return card;
}
