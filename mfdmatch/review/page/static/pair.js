// Two rows side by side, with the reason for where they stand and the waterfall to their score.
const signed = (amount) => `${amount < 0 ? "−" : "+"}${Math.abs(amount).toFixed(1)}`;

// Gives a function that draws the next step. Each starts where the one before ended.
function waterfallOf(pair) {
  const threshold = source.state.overview.thresholdOdds, levels = [0, threshold];
  let level = 0;
  for (const amount of [pair.start, ...pair.columns.map((step) => step?.[1]), ...pair.further.map((step) => step[2]), pair.context]) {
    levels.push(level += amount ?? 0);
  }
  const low = Math.min(...levels), share = (amount) => `${100 * amount / (Math.max(...levels) - low || 1)}%`;
  level = 0;
  return (amount, kind) => {
    const from = kind === "total" ? 0 : level, to = level = from + (amount ?? 0);
    const bar = styled(element("i", kind ?? (amount < 0 ? "against" : "for")), { left: share(Math.min(from, to) - low), width: share(Math.abs(to - from)) });
    const track = element("div", "track", styled(element("b", ""), { left: share(threshold - low) }), (amount || kind) && bar);
    return element("td", "step", element("div", "", element("span", "amount", (amount || kind) && signed(amount)), track));
  };
}

function pairTable(pair) {
  const [left, right] = pair.rows, step = pair.total == null ? () => null : waterfallOf(pair);
  const filled = new Set(filledColumns(pair.rows));
  const wide = (name, words, amount, kind) => element(
    "tr", `beyond ${kind ?? ""}`, heading(name), Object.assign(element("td", "found", ...prose(words)), { colSpan: 3 }), step(amount, kind),
  );
  const start = pair.total != null && wide("Start", "any two rows", pair.start, "start");
  const lines = layout.columns.map(({ name, used, measured }, at) => {
    const [found, amount] = pair.columns?.[at] ?? [used ? "" : "not compared"];
    if (!filled.has(at) && !amount) return null;
    const differ = used && found !== "equal" && left.cells[at] && right.cells[at];
    const side = (own, other) => cell(own, measured && own.length !== other.length ? (text) => markedValue(text, differ ? 2 : 0) : against(differ && other), "value");
    return element(
      "tr", used ? "" : "unused", heading(name),
      side(left.cells[at], right.cells[at]), side(right.cells[at], left.cells[at]), element("td", "found", ...prose(found)), step(amount),
    );
  });
  const further = (pair.further ?? []).map(([name, found, amount]) => wide(name, found, amount));
  const end = pair.total == null ? [] : [
    wide("Context", pair.contextWords, pair.context),
    wide("Score", `${pair.score.toFixed(3)}; threshold ${source.state.overview.threshold} (dashed)`, pair.total, "total"),
  ];
  const header = headings(["", ...pair.rows.map((row) => `Row ${rowName(row)}`), "Found", ...(start ? ["Log odds"] : [])]);
  return element("table", "pair", header, start, ...lines, ...further, ...end);
}

function standing(pair) {
  const [a, b] = pair.rows, label = source.marks.labelOf([a.row, b.row]);
  return [
    element("span", "chip", a.cluster === b.cluster ? `together in cluster ${a.cluster}` : `apart, in clusters ${a.cluster} and ${b.cluster}`),
    pair.score != null && element("span", "chip", `score ${pair.score.toFixed(3)}`),
    label && element("span", `chip marked ${label}`, `you said ${label}`),
  ];
}

function pairPanel(pair, title, actions) {
  const empty = layout.columns.length - filledColumns(pair.rows).length;
  const reason = pair.reason ?? "This file holds the evidence for the least certain pairs only. For this one, use `mfdmatch review` or `mfdmatch explain`.";
  return element(
    "div", "panel", element("div", "bar", element("h2", "", title), ...standing(pair), element("span", "actions", ...actions)),
    pairTable(pair),
    element("p", "reason", ...prose(reason)),
    pair.inWords && element("p", "reason", ...prose(pair.inWords)),
    empty > 0 && element("p", "note", `${counted(empty, "column")} empty in both rows ${empty === 1 ? "is" : "are"} not shown.`),
  );
}

const answerButtons = (keys) => [
  named("same", button("Same", keys.s, "same", "S")), named("different", button("Different", keys.d, "different", "D")),
];

async function openPair(rows) {
  const pair = await source.pair(rows), say = (label) => () => answerPair(label, pair.rows, dialog.close);
  const keys = canBeMarked(...pair.rows) ? { s: say("same"), d: say("different") } : {};
  dialog.show(pairPanel(pair, "Why?", keys.s ? answerButtons(keys) : []), keys);
}
