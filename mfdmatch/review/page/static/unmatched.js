// With two files: each row that has no match, beside its nearest candidate.
views.unmatched = (() => {
  const PAGE = 20, load = latestOnly();
  let offers = null, total = 0, linked = null, at = 0;
  const labelOf = ({ row, other }) => other && source.marks.labelOf([row.row, other.row]);

  function moveTo(place) {
    at = Math.max(0, Math.min(offers.length - 1, place));
    draw();
    byId("offers").children[at]?.scrollIntoView({ block: "nearest" });
  }

  const say = (label, place) => offers[place]?.other && answerPair(label, [offers[place].row, offers[place].other], () => moveTo(place + 1));

  function offerCard(offer, place) {
    const rows = present([offer.row, offer.other]), columns = filledColumns(present([...rows, offer.rival])), label = labelOf(offer), isCurrent = place === at;
    const line = (role, own, other) => own && element(
      "tr", own === offer.rival ? "unused" : "", element("td", "unused id", `${role} ${isolated(own.id)}`),
      ...columns.map((column) => cell(own.cells[column], against(layout.columns[column].used && other?.cells[column]))),
    );
    const actions = !offer.other ? [] : [
      button("Accept", () => say("same", place), "same", isCurrent && "S"), button("Not a match", () => say("different", place), "different", isCurrent && "D"),
      button("Why?", () => openPair(rows.map(({ row }) => row))),
    ];
    const nearest = offer.other ? `nearest: ${rowName(offer.other)}, at ${offer.score.toFixed(2)}` : "nothing in the other file is like it";
    return element(
      "article", `card ${isCurrent ? "current" : ""}`,
      element(
        "div", "bar", element("h2", "", `Row ${rowName(offer.row)}`), element("span", "note", nearest),
        offer.rival && !label && element("span", "chip", `which already matches ${isolated(offer.rival.id)}`),
        label && element("span", `chip marked ${label}`, `you said ${label}`),
        element("span", "actions", ...actions.map((action, which) => named(`${which} ${offer.row.row}`, action))),
      ),
      element("div", "scroll", element(
        "table", "rows", headings(["", ...columns.map((column) => layout.columns[column].name)]),
        line("row", offer.row, offer.other), line("nearest", offer.other, offer.row), line("its match now", offer.rival, offer.other),
      )),
    );
  }

  function draw() {
    fill(byId("offers"), ...offers.map(offerCard));
    const left = source.state.overview.unmatched - (data.unmatched?.length ?? Infinity);
    const rest = left > 0 ? ` This file leaves out ${number(left)} more; \`mfdmatch review\` has them all.` : "";
    fill(byId("unmatched-found"), ...prose(`${counted(total, "row")} with no match in the other file, the likeliest first.${rest}`));
  }

  // The list stays as it is while it is worked through, so that nothing moves under the hand.
  function request(keep) {
    const asked = source.state.linked, start = linked === asked ? keep.length : 0;
    if (!offers) byId("unmatched-found").textContent = "Finding the nearest candidates…";
    return load(source.unmatched({ file: byId("unmatched-file").value, start, count: keep.length - start + PAGE }), (found) => {
      const known = new Set(keep.map(({ row }) => row.row));
      [offers, total] = [[...keep, ...found.offers.filter(({ row }) => !known.has(row.row))], found.total];
      if (!keep.length) [at, linked] = [0, asked];
      byId("more-offers").hidden = start + found.offers.length >= total;
      draw();
    });
  }

  layout.files.forEach((name, file) => byId("unmatched-file").append(new Option(name, file)));
  byId("unmatched-file").addEventListener("change", () => request([]));
  byId("more-offers").addEventListener("click", () => request(offers));

  return {
    keys: { s: () => offers && say("same", at), d: () => offers && say("different", at), arrowright: () => offers && moveTo(at + 1), arrowleft: () => offers && moveTo(at - 1) },
    show: () => linked === source.state.linked ? draw() : request([]),
    refresh: () => offers && draw(),
  };
})();
