// One question at a time. The pair on screen stays there until it is answered or skipped, whatever is relinked.
views.questions = (() => {
  const seen = [], skipped = new Set(), load = latestOnly();
  let at = -1, pair = null, isLoading = false, linked = null;

  const unanswered = () => source.state.overview.questions.filter((rows) => !source.marks.settles(rows));

  function draw() {
    if (pair) {
      const back = named("back", button("Back", keys.arrowleft, "", "←")), skip = named("skip", button("Skip", keys.arrowright, "", "→"));
      back.disabled = at === 0;
      return fill(byId("question"), pairPanel(pair, "Are these the same?", [...answerButtons(keys), back, skip]));
    }
    const left = unanswered().length, again = () => (skipped.clear(), goTo(seen.length));
    const text = left ? `You skipped the ${counted(left, "pair")} still in doubt.` : source.state.linking ? "Linking again…" : "No pair is in doubt.";
    fill(byId("question"), element("div", "empty", element("h2", "", text), left > 0 && button("Ask them again", again)));
  }

  async function goTo(place) {
    if (place >= seen.length) seen.push(...unanswered().filter((rows) => !skipped.has(pairKey(rows))).slice(0, 1));
    at = Math.max(0, Math.min(place, seen.length));
    isLoading = true;
    await reload().catch((error) => {
      [pair, isLoading] = [null, false];
      throw error;
    });
  }

  function reload() {
    linked = source.state.linked;
    return load(seen[at] && source.pair(seen[at]), (loaded) => {
      [pair, isLoading] = [loaded, false];
      draw();
    });
  }

  // A key that is pressed while the next pair loads must not answer a pair that nobody has seen.
  const whenShown = (action) => () => pair && !isLoading && !answering.isBusy && action();
  const say = (label) => whenShown(() => answerPair(label, pair.rows, () => goTo(at + 1)));
  const keys = {
    s: say("same"),
    d: say("different"),
    arrowright: whenShown(() => skipped.add(pairKey(seen[at])) && goTo(at + 1)),
    arrowleft: () => goTo(at - 1),
  };

  return {
    keys,
    show: () => goTo(Math.max(at, 0)),
    refresh: () => answering.isBusy || isLoading || (!pair ? goTo(at) : linked === source.state.linked ? draw() : reload()),
    undone([change, ...others]) {
      const place = seen.findLastIndex((rows) => pairKey(rows) === pairKey(change.rows));
      if (!others.length) return goTo(place < 0 ? seen.push(change.rows) - 1 : place);
    },
  };
})();
