// The pairs that have been marked same or different, and what follows from them.
const pairKey = (rows) => `${Math.min(...rows)},${Math.max(...rows)}`;

class Marks {
  // Each mark has `rows`, their `ids` and a `label`.
  constructor(marks = []) {
    this.byPair = new Map(marks.map((mark) => [pairKey(mark.rows), mark]));
  }

  get all() { return [...this.byPair.values()]; }

  labelOf(rows) { return this.byPair.get(pairKey(rows))?.label ?? null; }

  // A change has `rows`, their `ids`, and the labels `before` and `after`; null is no label.
  with(changes) {
    const next = new Marks();
    next.byPair = new Map(this.byPair);
    for (const { rows, ids, after } of changes) {
      next.byPair.delete(pairKey(rows));
      if (after) next.byPair.set(pairKey(rows), { rows, ids, label: after });
    }
    return next;
  }

  // For each row that is marked same as another: the first row of its group, and the mark that leads towards that.
  get #trees() {
    if (this.trees) return this.trees;
    const around = new Map(), trees = this.trees = new Map();
    for (const mark of this.all.filter(({ label }) => label === "same")) {
      for (const row of mark.rows) (around.get(row) ?? around.set(row, []).get(row)).push(mark);
    }
    for (const root of around.keys()) {
      if (trees.has(root)) continue;
      trees.set(root, { root });
      const queue = [root];
      for (const row of queue) {
        for (const mark of around.get(row)) {
          const other = mark.rows[0] + mark.rows[1] - row;
          if (!trees.has(other)) trees.set(queue[queue.push(other) - 1], { root, mark, parent: row });
        }
      }
    }
    return trees;
  }

  #groups(rows) { return rows.map((row) => this.#trees.get(row)?.root ?? row); }

  // Whether a pair's answer is known, if only through other pairs.
  settles(rows) {
    this.parted ??= new Set(this.all.filter(({ label }) => label === "different").map((mark) => pairKey(this.#groups(mark.rows))));
    const [a, b] = this.#groups(rows);
    return a === b || this.parted.has(pairKey([a, b]));
  }

  // Marks that cannot all be true, such as a = b, b = c and a ≠ c; or null.
  contradiction() {
    const broken = this.all.find(({ rows, label }) => label === "different" && new Set(this.#groups(rows)).size === 1);
    if (!broken) return null;
    const [up, down] = broken.rows.map((row) => {
      const way = new Set();
      for (let step = this.#trees.get(row); step.mark; step = this.#trees.get(step.parent)) way.add(step.mark);
      return way;
    });
    return [...[...up].filter((mark) => !down.has(mark)), ...[...down].filter((mark) => !up.has(mark)).reverse(), broken];
  }
}

const markEnds = ({ rows, ids }) => rows.map((row, at) => ({ row, id: ids[at] }));
const markText = (mark) => `${markEnds(mark).map(rowName).join(" and ")} are ${mark.label === "same" ? "the same" : "different"}`;
