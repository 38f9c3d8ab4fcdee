// Follow the address and the keyboard.

const RESULT_TONES = { passed: "pass", "only the selection passed": "new", failed: "fail" };
const changedSinceTicked = restoreTicks();
let overviewScroll = 0;

function route() {
  const keys = address();
  const pair = report.pairs.find((one) => one.case === keys.get("case") && one.backend === keys.get("backend"));
  const left = openPair;
  if (pair && !left) overviewScroll = scrollY;
  byId("overview").hidden = Boolean(pair);
  byId("pair").hidden = !pair;
  document.title = `${pair ? pairName(pair) : report.headline} · swapshot`;
  if (pair) {
    showPair(pair);
    scrollTo(0, 0);
    return;
  }
  closePair();
  setFullScreen(false);
  showOverview();
  showNotices(keys);
  if (left) {
    scrollTo(0, overviewScroll);
    focusPair(left);
  }
}

function showNotices(keys) {
  const lost = keys.has("case") && `This report has no case ${keys.get("case")} on ${keys.get("backend")}.`;
  const unticked = changedSinceTicked.filter((pair) => !ticked.has(pair)).map(pairName).join(", ");
  const remarks = [
    unticked && `These pairs are no longer ticked, because their pictures have changed: ${unticked}.`,
    report.rememberedBaseline &&
      "The marks show changes since the baseline of an earlier command. The headline ignores that baseline. " +
        `To remove the marks, delete \`${report.rememberedBaseline}\` and run \`swapshot status\`.`,
  ];
  const notice = (tone) => (text) => text && tag("p", { class: `notice ${tone}` }, withCode(text));
  fill(byId("notices"), [lost, ...report.doubts].map(notice("error")), remarks.map(notice("pending")));
}

function step(by) {
  const order = reviewOrder();
  const place = order.indexOf(openPair ?? focusedPair());
  const next = order[place < 0 ? 0 : place + by];
  if (next && openPair) location.assign(addressOf(next));
  else if (next) focusPair(next);
}

function search() {
  if (openPair) {
    history.pushState(null, "", addressOf(null));
    route();
  }
  byId("search").focus();
}

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || byId("keys").open) return;
  if (event.target.matches("#search, select")) {
    if (event.target === byId("search") && event.key === "Enter") step(1);
    if (event.key === "Escape") event.target.blur();
    return;
  }
  const actions = {
    j: () => step(1),
    k: () => step(-1),
    x: () => toggleTick(openPair ?? focusedPair()),
    "/": search,
    "?": () => byId("keys").showModal(),
    Escape: () => openPair && location.assign(addressOf(null)),
    ...viewer?.keys(),
  };
  const action = actions[event.shiftKey && event.key.startsWith("Arrow") ? `Shift+${event.key}` : event.key];
  if (action) {
    event.preventDefault();
    action();
  }
}

function switchTheme() {
  const root = document.documentElement;
  const preferred = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  root.style.colorScheme = (root.style.colorScheme || preferred) === "dark" ? "light" : "dark";
}

const tone = RESULT_TONES[report.result];
setUp(byId("headline"), { class: tone }, [icon(report.result === "passed" ? "pass" : "fail"), report.headline]);
byId("theme").onclick = switchTheme;
byId("show-keys").onclick = () => byId("keys").showModal();
addEventListener("hashchange", route);
addEventListener("fullscreenchange", () => document.fullscreenElement || setFullScreen(false));
addEventListener("keydown", onKey);
setUpOverview();
route();
