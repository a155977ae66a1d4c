// The end: the files to take away.
views.finish = (() => {
  function draw() {
    if (source.isLive) byId("finish-advice").textContent = `${source.state.advice.done ? source.state.advice.text : "More answers may still improve the result."} The files have every answer so far.`;
    else byId("save").disabled = !source.marks.all.length;
  }

  if (source.isLive) {
    byId("labels-file").textContent = data.labelsFile;
    byId("stop").addEventListener("click", () => source.stop());
  } else byId("save").addEventListener("click", () => source.download());
  return { show: draw, refresh: draw };
})();
