// Totals, plots, the summary that `link` prints, and what each rule did.
views.summary = (() => {
  // On a log scale: the few doubtful cases are the ones to see.
  const bar = (className, count, most, ...children) => styled(element("i", className, ...children), { height: `${100 * Math.log1p(count) / Math.log1p(most || 1)}%` });

  function drawScores({ scoreCounts, threshold }) {
    const most = Math.max(...scoreCounts.flat()), edge = (at) => (at / scoreCounts.length).toFixed(2);
    const bins = scoreCounts.map(([apart, together], at) => Object.assign(
      element("div", "bin", bar("apart", apart, most), bar("together", together, most)),
      { title: `${edge(at)} to ${edge(at + 1)}: ${number(apart)} apart, ${number(together)} together` },
    ));
    const line = element("div", `threshold ${threshold > 0.7 ? "late" : ""}`, element("span", "", `threshold ${threshold}`));
    fill(byId("score-bins"), ...bins, element("span", "peak", number(most)), styled(line, { left: `${100 * threshold}%` }));
  }

  function drawSizes({ sizeCounts }) {
    const most = Math.max(...sizeCounts.map(([, count]) => count));
    fill(byId("size-bins"), ...sizeCounts.map(([, count], at) => element("div", "bin", bar(at ? "together" : "apart", count, most, element("b", "", number(count))))));
    fill(byId("size-axis"), ...sizeCounts.map(([sizes]) => element("span", "", sizes)));
  }

  function draw() {
    const { overview } = source.state, { rows, clusters } = overview;
    const tiles = [
      [rows, "rows"], [clusters, `clusters, ${number(overview.several)} with duplicates`],
      [rows - clusters, `surplus rows${rows ? ` (${Math.round(100 * (rows - clusters) / rows)}%)` : ""}`],
      [overview.largest, "rows in the largest cluster"], [overview.compared, "pairs compared"],
    ];
    fill(byId("tiles"), ...tiles.map(([count, name]) => element("div", "", element("dd", "", number(count)), element("dt", "", name))));
    drawScores(overview);
    drawSizes(overview);
    fill(byId("lines"), ...overview.summary.flatMap(([label, text]) => [element("dt", "", label), element("dd", "", ...prose(text))]));
    const rules = overview.rules.map(([rule, effect]) => element("p", "rule", element("code", "", rule), element("span", "", effect)));
    fill(byId("rules"), ...rules, !rules.length && element("p", "note", ...prose("No rule judged any pair. `mfdmatch suggest` drafts a rules file from the data.")));
  }

  return { show: draw, refresh: draw };
})();
