// Rows and clusters, out of the columns that they arrive in; and how a row and its cells are shown.
const CLIPPED = 240, LONG_CELL = 36;
const shownWhole = new Set(); // long texts, so that they stay open when a view is drawn again
const fileOf = (row) => layout.fileEnds.findIndex((end) => row < end);
const manyFiles = layout.files.length > 1;
const rowName = ({ row, id }) => `${isolated(id)}${manyFiles ? ` of ${isolated(layout.files[fileOf(row)])}` : ""}`;

// Gives a function from a row's number to the row, or to undefined if the block lacks it.
function rowReader(block) {
  const places = new Map(block.numbers.map((row, at) => [row, at]));
  return (row) => {
    const at = places.get(row);
    if (at === undefined) return undefined;
    return { row, id: block.ids[at], cluster: block.clusters[at], cells: block.cells.map((column) => column[at]) };
  };
}

// Gives a function from a cluster's place in a block to the cluster.
function clusterReader(block, rowAt) {
  const starts = [0];
  for (const shown of block.shown) starts.push(starts.at(-1) + shown);
  return (place, hits) => {
    const members = range(block.shown[place], starts[place]).map((at) => ({
      ...rowAt(block.members[at]),
      isHit: hits.has(block.members[at]),
      departures: block.departures.map((column) => column?.[at]),
      tie: block.tiedTo[at] < 0 ? null : { to: rowAt(block.tiedTo[at]), words: block.tieWords[block.tiedBy[at]], score: block.tieScores[at] },
    }));
    return { id: members[0].cluster, size: block.sizes[place], members };
  };
}

const offersOf = (offers, rowAt) => offers.map(([row, other, rival, score]) => ({ row: rowAt(row), other: rowAt(other), rival: rowAt(rival), score }));
const filledColumns = (rows) => range(layout.columns.length).filter((at) => rows.some((row) => row.cells[at].trim()));

// A cell in its own writing direction. `mark` highlights its text; a long one is clipped until it is asked for.
function cell(text, mark, className = "") {
  const body = element("bdi", ""), made = element("td", `${className} ${text.length > LONG_CELL ? "long" : ""}`, text && body);
  if (text.length <= CLIPPED + 40) {
    body.append(...mark(text, Infinity));
    return made;
  }
  const toggle = button("", () => (shownWhole.delete(text) || shownWhole.add(text), draw()), "link");
  const draw = () => {
    const isWhole = shownWhole.has(text), limit = isWhole ? Infinity : CLIPPED;
    body.replaceChildren(...mark(clipped(text, limit), limit), isWhole ? "" : "…");
    toggle.textContent = isWhole ? "Show less" : `Show all ${number([...text].length)} characters`;
  };
  draw();
  made.append(" ", toggle);
  return made;
}

const clipped = (text, limit) => text.length <= limit ? text : text.slice(0, limit).replace(/[\ud800-\udbff]$/, "");
const against = (other) => (text, limit) => marked(text, other && clipped(other, limit));
const heading = (name) => element("th", "", element("bdi", "", ...name.split(/(?<=_)/).flatMap((part) => [part, element("wbr")])));
const headings = (names) => element("tr", "", ...names.map(heading));
