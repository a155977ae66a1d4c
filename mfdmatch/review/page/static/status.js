// What is always in sight: the verdict, when to stop, and what the last answers changed.
function showVerdict() {
  const { verdict, doubtful, rows, clusters, several, unmatched } = source.state.overview;
  byId("verdict").className = !verdict ? "" : doubtful ? "doubtful" : "sound";
  byId("verdict-title").textContent = !verdict ? "" : doubtful ? "Check before you use this" : "Verdict";
  fill(byId("verdict-text"), ...prose(verdict));
  byId("totals").textContent = `${counted(rows, "row")} in ${counted(clusters, "cluster")}, ${number(several)} with duplicates`;
  byId("answer-count").textContent = source.marks.byPair.size ? number(source.marks.byPair.size) : "";
  if (layout.twoFiles) byId("unmatched-count").textContent = number(unmatched);
}

function effectNodes({ revision, direct, effect }) {
  if (revision > source.state.linked) return [direct, source.state.linking && element("span", "working", " Linking again…")];
  if (!effect) return [`${direct} Linked together with the next answer.`];
  const { merges, splits, others, rows } = effect;
  const overall = others ? ` In all, ${listed(present([merges > 0 && counted(merges, "merge"), splits > 0 && counted(splits, "split")]))}.` : "";
  return [
    `${direct} `, others ? element("strong", "", `${counted(others, "other row")} moved.`) : "No other row moved.", `${overall} `,
    rows.length > 0 && named(`show ${revision}`, button("Show", () => views.clusters.showAround(rows), "link")),
  ];
}

function showAdvice() {
  const { advice, acts } = source.state;
  byId("advice").classList.toggle("done", advice.done);
  byId("to-finish").classList.toggle("primary", advice.done);
  Object.assign(byId("progress"), { hidden: false, value: advice.progress });
  byId("advice-text").textContent = advice.text;
  const lines = acts.toReversed().map((act) => element("li", "", element("span", "act", act.title), ...effectNodes(act)));
  fill(byId("feed"), ...lines, !lines.length && element("li", "note", "Each answer is saved at once, and the table is linked again."));
}

function showStatus() {
  const { last, done } = answering, act = source.state.acts.find(({ revision }) => revision === last?.revision);
  const after = act ? effectNodes(act) : source.isLive ? [] : [button("Save labels.csv", () => source.download(), "link", "W"), " and link again to apply it."];
  byId("status").hidden = !last && !done.length;
  byId("status").className = "";
  fill(byId("status-text"), ...last ? [element("span", "act", `${last.title}. `), ...after] : []);
  Object.assign(byId("undo"), { disabled: !done.length, title: done.length ? `Undo “${done.at(-1).title}”` : "" });
}

function showError(error) {
  dialog.close();
  Object.assign(byId("status"), { hidden: false, className: "bad" });
  fill(byId("status-text"), ...prose(error.message.replace(/^./, (first) => first.toUpperCase())));
  byId("undo").disabled = !answering.done.length;
}

function showState() {
  const { problem, overview } = source.state;
  Object.assign(byId("problem"), { hidden: !problem, textContent: problem ?? "" });
  if (!overview) return;
  showVerdict();
  if (source.isLive) showAdvice();
  if (byId("status").className !== "bad") showStatus();
}
