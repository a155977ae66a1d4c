// Every answer so far, the latest first, to look at again or remove.
views.answers = (() => {
  const PAGE = 100;
  let shown = PAGE;

  function line(mark) {
    const remove = () => answer(`Removed “${markText(mark)}”`, [changeTo(null, markEnds(mark))]), key = pairKey(mark.rows);
    return element(
      "div", "bar", element("span", `chip marked ${mark.label}`, mark.label), element("span", "grow", markEnds(mark).map(rowName).join(" and ")),
      named(`look ${key}`, button("Look", () => openPair(mark.rows))), named(`remove ${key}`, button("Remove", remove)),
    );
  }

  function draw() {
    const all = source.marks.all.reverse(), same = all.filter(({ label }) => label === "same").length;
    byId("tally").textContent = `${number(same)} same, ${number(all.length - same)} different`;
    fill(byId("answer-list"), ...all.slice(0, shown).map(line), !all.length && element("p", "empty note", "No answers yet."));
    byId("more-answers").hidden = all.length <= shown;
  }

  byId("more-answers").addEventListener("click", () => (shown += PAGE, draw()));
  return { show: draw, refresh: draw };
})();
