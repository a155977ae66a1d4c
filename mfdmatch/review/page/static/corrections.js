// Taking rows out of a cluster and joining two clusters, as labels that make sure of it.
const MOST_LABELS = 2000; // for one taking out

const marksAcross = (ours, theirs, label) => {
  const [a, b] = [ours, theirs].map((rows) => new Set(rows.map(({ row }) => row)));
  return source.marks.all.filter((mark) => mark.label === label && mark.rows.some((row) => a.has(row)) && mark.rows.some((row) => b.has(row)));
};

async function correct(title, changes, replaced, then) {
  if (!changes.length) throw new Error("With two files, an answer is about one row from each, and these are all from one.");
  const marked = new Set(changes.map(({ rows }) => pairKey(rows)));
  const dropped = replaced.filter(({ rows }) => !marked.has(pairKey(rows))).map((mark) => changeTo(null, markEnds(mark)));
  return answer(replaced.length ? `${title}, in place of ${counted(replaced.length, "earlier answer")}` : title, [...changes, ...dropped], then);
}

// Each row is marked different from all that stay; one label would let it take part of the cluster along.
async function takeOut(cluster, leaving, then) {
  const staying = cluster.members.filter((member) => !leaving.includes(member));
  if (!leaving.length || !staying.length) throw new Error("Tick the rows that do not belong, and leave at least one.");
  const stride = Math.ceil(leaving.length * staying.length / MOST_LABELS);
  const pairs = leaving.flatMap((row, i) => staying.filter((other, j) => (i + j) % stride === 0 && canBeMarked(row, other)).map((other) => [row, other]));
  const title = `Took ${leaving.length === 1 ? `row ${rowName(leaving[0])}` : counted(leaving.length, "row")} out of cluster ${cluster.id}`;
  return correct(title, pairs.map((ends) => changeTo("different", ends)), marksAcross(leaving, staying, "same"), then);
}

// Every row is marked same as one hub; one label would join two rows and could leave the rest of each cluster behind.
function join(first, second, then) {
  const rows = [...first.members, ...second.members], hub = rows[0], otherHub = rows.find((row) => row !== hub && canBeMarked(hub, row));
  const pairs = otherHub ? rows.slice(1).map((row) => [canBeMarked(hub, row) ? hub : otherHub, row]) : [];
  const replaced = marksAcross(first.members, second.members, "different");
  return correct(`Joined clusters ${first.id} and ${second.id}`, pairs.map((ends) => changeTo("same", ends)), replaced, then);
}
