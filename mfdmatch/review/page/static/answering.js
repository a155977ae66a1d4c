// Giving and undoing answers. None that contradicts the others is ever saved.
const undoKey = `mfdmatch undo ${data.key ?? location.pathname}`;
const answering = {
  isBusy: false,
  last: null, // what this tab did last: its title, and the revision of the answers that it made
  done: [], // what this tab can undo; another tab's answers are never undone from here
};
try {
  answering.done = JSON.parse(sessionStorage.getItem(undoKey)) ?? [];
} catch {} // storage may be turned off; undo then reaches back to the last reload

function rememberDone(done) {
  answering.done = done;
  try {
    sessionStorage.setItem(undoKey, JSON.stringify(done.slice(-50)));
  } catch {}
}

function changeTo(label, ends) {
  const [a, b] = ends.toSorted((one, other) => one.row - other.row), rows = [a.row, b.row];
  return { rows, ids: [a.id, b.id], before: source.marks.labelOf(rows), after: label };
}

const canBeMarked = (a, b) => !layout.twoFiles || fileOf(a.row) !== fileOf(b.row);

function showContradiction(title, changes, chain, then) {
  const own = new Set(changes.map(({ rows }) => pairKey(rows)));
  const line = (mark) => element("li", "bar", element("span", "grow", markText(mark)), button("Drop this one instead", () => {
    dialog.close();
    answer(title, [...changes, changeTo(null, markEnds(mark))], then);
  }));
  dialog.show(element(
    "div", "conflict", element("h2", "", "That contradicts earlier answers"),
    element("p", "", `“${title}” has not been saved, because you also said:`),
    element("ul", "", ...chain.filter(({ rows }) => !own.has(pairKey(rows))).map(line)),
    button("Keep the earlier answers", dialog.close, "primary"),
  ));
}

async function commit(title, changes) {
  answering.isBusy = true;
  try {
    answering.last = { title, revision: await source.save(title, changes) };
  } finally {
    answering.isBusy = false;
  }
}

// `then` runs once the answer is safe.
async function answer(title, wanted, then = () => {}) {
  if (answering.isBusy) return;
  const changes = wanted.filter(({ before, after }) => before !== after), chain = source.marks.with(changes).contradiction();
  if (chain) return showContradiction(title, changes, chain, then);
  if (changes.length) {
    await commit(title, changes);
    rememberDone([...answering.done, { title, changes }]);
  }
  showStatus();
  await then();
}

function answerPair(label, ends, then) {
  const change = changeTo(label, ends);
  return answer(markText({ ...change, label }), [change], then);
}

async function undo() {
  const last = answering.done.at(-1);
  if (!last || answering.isBusy) return;
  const changes = last.changes.map((change) => ({ ...change, before: change.after, after: change.before }));
  const isOvertaken = changes.some(({ rows, before }) => source.marks.labelOf(rows) !== before) || source.marks.with(changes).contradiction();
  if (!isOvertaken) await commit(`Undid “${last.title}”`, changes);
  rememberDone(answering.done.slice(0, -1));
  if (isOvertaken) throw new Error(`“${last.title}” was not undone, because later answers rest on it or replaced it. See Answers.`);
  showStatus();
  await currentView().undone?.(changes);
}
