// The report's source of data: what the file holds. Answers live in the browser's storage until they are saved.
const rowAt = rowReader(data.rows), clusterAt = clusterReader(data.clusters, rowAt);
const explained = new Map(data.pairs.map((pair) => [pairKey(pair.rows), pair]));
const placeOfMember = data.clusters.shown.flatMap((shown, place) => Array(shown).fill(place));
const placeOfRow = new Map(data.clusters.members.map((row, at) => [row, placeOfMember[at]]));
const clusterOrders = {
  weakest: (a, b) => data.clusters.weakest[a] - data.clusters.weakest[b],
  largest: (a, b) => data.clusters.sizes[b] - data.clusters.sizes[a],
  id: (a, b) => clusterIds[a] - clusterIds[b],
};
const clusterIds = [];
data.rows.numbers.forEach((row, at) => placeOfRow.has(row) && (clusterIds[placeOfRow.get(row)] = data.rows.clusters[at]));
let searchable = null;

function searchFile(query, order) {
  const places = range(clusterIds.length).sort(clusterOrders[order]), words = folded(query).split(/\s+/).filter(Boolean);
  const named = /^#\d+$/.test(query) ? clusterIds.indexOf(query.slice(1)) : -1;
  if (named >= 0 || !words.length) return { places: named < 0 ? places : [named], hits: null };
  const { numbers, ids, cells } = data.rows;
  searchable ??= ids.map((id, at) => folded([id, ...cells.map((column) => column[at])].join("\n")));
  const hits = new Set(numbers.filter((row, at) => placeOfRow.has(row) && words.every((word) => searchable[at].includes(word))));
  const byId = numbers.filter((row, at) => ids[at] === query && hits.has(row)).map((row) => placeOfRow.get(row));
  const found = new Set([...hits].map((row) => placeOfRow.get(row)));
  return { places: [...new Set([...byId, ...places.filter((place) => found.has(place))])], hits };
}

// Every report of the same rows shares these, in any tab. Each is a change from the labels that its run was given.
const stored = {
  key: `mfdmatch ${data.key}`,
  changes: [],
  read() {
    try {
      if (!this.isOff) this.changes = JSON.parse(localStorage.getItem(this.key)) ?? [];
    } catch {} // storage may be turned off; answers then last as long as the page
    return this.changes;
  },
  write(changes) {
    this.changes = changes;
    try {
      localStorage.setItem(this.key, JSON.stringify(changes));
    } catch {
      this.isOff = true;
    }
  },
};

const source = {
  isLive: false,
  given: new Marks(data.marks),
  marks: null,
  state: { overview: data.overview, linked: 0, acts: [] },
  isUnsaved: false,

  async start(onChange) {
    this.onChange = onChange;
    addEventListener("storage", (event) => event.key === stored.key && this.load());
    addEventListener("beforeunload", (event) => this.isUnsaved && event.preventDefault());
    this.load();
  },

  // The labels of this run win over stored answers that they have overtaken or contradict.
  load() {
    let changes = stored.read().filter(({ rows, before }) => this.given.labelOf(rows) === before);
    for (let chain; (chain = (this.marks = this.given.with(changes)).contradiction());) {
      const keys = new Set(chain.map(({ rows }) => pairKey(rows)));
      changes = changes.toSpliced(changes.findLastIndex(({ rows }) => keys.has(pairKey(rows))), 1);
    }
    this.onChange();
  },

  async save(title, changes) {
    const keys = new Set(changes.map(({ rows }) => pairKey(rows)));
    const fresh = changes.map((change) => ({
      ...change, before: this.given.labelOf(change.rows), written: change.rows.map((row, at) => this.writtenId(row, change.ids[at])),
    }));
    stored.write([...stored.read().filter(({ rows }) => !keys.has(pairKey(rows))), ...fresh.filter(({ before, after }) => before !== after)]);
    this.isUnsaved = true;
    this.load();
  },

  writtenId: (row, id) => data.writtenIds[row] ?? id,

  download() {
    const earlier = new Map(stored.read().map((change) => [pairKey(change.rows), change.written]));
    const line = ({ rows, ids, label }) => [...earlier.get(pairKey(rows)) ?? rows.map((row, at) => this.writtenId(row, ids[at])), label];
    const quoted = (text) => /[",;|\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
    const lines = [["left_id", "right_id", "label"], ...this.marks.all.map(line)].map((cells) => cells.map(quoted).join(",") + "\n");
    const href = URL.createObjectURL(new Blob(lines, { type: "text/csv" }));
    Object.assign(element("a"), { href, download: "labels.csv" }).click();
    this.isUnsaved = false;
  },

  async pair(rows) {
    const ends = rows.toSorted((a, b) => a - b).map(rowAt);
    if (!ends.every(Boolean)) throw new Error("This report does not hold those rows. `mfdmatch review` has every row.");
    return { ...explained.get(pairKey(rows)), rows: ends };
  },

  async clusters({ query, order, start, count, around = [] }) {
    const { places, hits } = searchFile(query, order);
    const chosen = around.length ? [...new Set(around.map((row) => placeOfRow.get(row)))] : places.slice(start, start + count);
    return { total: places.length, found: hits?.size ?? null, clusters: chosen.map((place) => clusterAt(place, hits ?? new Set())) };
  },

  async unmatched({ file, start, count }) {
    const offers = data.unmatched.filter(([row]) => file === "" || fileOf(row) === Number(file));
    return { total: offers.length, offers: offersOf(offers.slice(start, start + count), rowAt) };
  },
};

if (data.clusters.members.length < data.overview.rows || layout.columnsLeftOut) {
  const rows = `${number(data.clusters.members.length)} of the ${counted(data.overview.rows, "row")}`;
  const columns = layout.columnsLeftOut ? `, and leaves out ${counted(layout.columnsLeftOut, "column")} that were not compared` : "";
  const which = data.clusters.members.length < data.overview.rows ? " It has the least certain clusters, the largest and a sample of the rest." : "";
  fill(byId("limit"), ...prose(`To stay small, this file holds ${rows}${columns}.${which} \`mfdmatch review\` searches everything.`));
  byId("limit").hidden = false;
}
