// Tabs, keys, and the start.
const tabs = [...document.querySelectorAll("nav a")], tabNames = tabs.map((tab) => tab.hash.slice(1));
let viewName = null;
const currentView = () => views[viewName];

function showView(name) {
  viewName = tabNames.includes(name) ? name : tabNames[0];
  tabs.forEach((tab, at) => {
    tab.ariaCurrent = tabNames[at] === viewName ? "page" : null;
    byId(`view-${tabNames[at]}`).hidden = tabNames[at] !== viewName;
  });
  if (name && location.hash !== `#${viewName}`) location.hash = viewName;
  return currentView().show();
}

const everywhere = {
  u: undo,
  "/": () => (viewName === "clusters" || showView("clusters"), byId("search").select()),
  ...Object.fromEntries(tabNames.map((name, at) => [at + 1, () => showView(name)])),
  ...source.isLive ? {} : { w: () => source.download() },
};

addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || !viewName) return;
  const key = event.key.toLowerCase();
  if (event.target.matches("input[type=search], select")) {
    if (event.target.matches("input") && (key === "escape" || key === "enter")) (event.preventDefault(), event.target.blur());
    return;
  }
  const action = dialog.isOpen ? dialog.keys[key] : currentView().keys?.[key] ?? everywhere[key];
  if (!action || (event.repeat && !key.startsWith("arrow"))) return;
  event.preventDefault();
  action();
});
addEventListener("hashchange", () => viewName && location.hash !== `#${viewName}` && showView(location.hash.slice(1)));
// Whatever is refused or fails, in any view, is said in the status bar.
addEventListener("unhandledrejection", (event) => (event.preventDefault(), showError(event.reason)));
byId("undo").addEventListener("click", undo);
tabs.forEach((tab, at) => tab.title = `Key ${at + 1}`);

source.start(() => {
  showState();
  if (source.state.overview) return viewName ? currentView().refresh() : showView(location.hash.slice(1));
});
