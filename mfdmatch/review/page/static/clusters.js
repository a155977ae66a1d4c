// The list of clusters. After a relink the same rows stay in view, in whichever clusters they now are.
views.clusters = (() => {
  const PAGE = 10, load = latestOnly();
  let clusters = null, taken = 0, total = 0, linked = null, joining = null, changedRows = null;
  const followed = new Set(); // rows that were taken out, whose new clusters are to be shown
  const wanted = () => ({ query: byId("search").value.trim(), order: byId("order").value });

  function setJoining(cluster) {
    joining = cluster;
    draw();
  }

  function actionsOf(cluster) {
    const { members, size } = cluster, first = members[0].row, isPicked = joining?.members.some(({ row }) => row === first);
    const out = size > 1 && !joining && button(size === 2 ? "Take apart" : "Take out ticked rows", () => {
      const leaving = size === 2 ? members.slice(1) : members.filter(({ row }) => ticked.has(row));
      for (const { row } of [...leaving, members.find((member) => !leaving.includes(member)) ?? members[0]]) followed.add(row);
      return takeOut(cluster, leaving, () => (members.forEach(({ row }) => ticked.delete(row)), draw()));
    });
    const pick = !joining ? button("Join with…", () => (setJoining(cluster), byId("search").select()))
      : isPicked ? button("Cancel", () => setJoining(null))
      : button(`Join with cluster ${joining.id}`, () => join(joining, cluster, () => setJoining(null)), "primary");
    return [out && named(`out ${first}`, out), named(`join ${first}`, pick)];
  }

  function draw() {
    fill(byId("list"), ...clusters.map((cluster) => clusterCard(cluster, actionsOf(cluster))));
    byId("more").hidden = Boolean(changedRows) || taken >= total;
    byId("all-clusters").hidden = !changedRows;
    byId("joining").hidden = !joining;
    if (!joining) return;
    const sample = joining.members[0].cells.filter((text) => text).slice(0, 4).map((text) => isolated(clipped(text, 40))).join(", ");
    fill(byId("joining"), element("span", "grow", `Find the cluster to join with cluster ${joining.id}: ${sample}`), button("Cancel", keys.escape, "", "Esc"));
  }

  function request(parameters, keep = []) {
    const asked = source.state.linked;
    return load(source.clusters({ ...wanted(), ...parameters }), (found) => {
      const known = new Set(keep.flatMap(({ members }) => members.map(({ row }) => row)));
      [clusters, total, linked] = [[...keep, ...found.clusters.filter(({ members }) => !known.has(members[0].row))], found.total, asked];
      if (parameters.count) taken = parameters.start + parameters.count;
      const rows = found.found === null ? "" : `${counted(found.found, "row")} found in `;
      byId("found").textContent = changedRows ? `${counted(clusters.length, "cluster")} that changed` : `${rows}${counted(total, "cluster")}`;
      draw();
    });
  }

  function search() {
    changedRows = null;
    return request({ start: 0, count: PAGE });
  }

  function refresh() {
    if (!clusters) return changedRows ? request({ around: changedRows }) : search();
    if (linked === source.state.linked) return draw();
    const around = clusters.flatMap(({ members }) => members.filter(({ row }, at) => !at || followed.has(row)).map(({ row }) => row));
    return around.length ? request({ around }) : search();
  }

  const keys = { escape: () => joining && setJoining(null) };
  byId("search").addEventListener("input", search);
  byId("order").addEventListener("change", search);
  byId("all-clusters").addEventListener("click", search);
  byId("more").addEventListener("click", () => request({ start: taken, count: PAGE }, clusters));

  return {
    keys, refresh, show: refresh,
    showAround(rows) {
      [changedRows, clusters, byId("search").value] = [rows, null, ""];
      showView("clusters");
      scrollTo(0, 0);
    },
  };
})();
