// The ticked pairs, and the one command that accepts them all.

const ticked = new Set();
const pairOfBox = new WeakMap();
const TICKS_KEY = `swapshot ticks ${location.pathname}`;

const acceptCommand = (pairs) => `swapshot accept ${pairs.map((pair) => pair.accept).join(" ")}`;

function tickBox(pair) {
  const box = tag("input", {
    type: "checkbox",
    class: "tick",
    checked: ticked.has(pair),
    "aria-label": `Accept ${pairName(pair)}`,
    onchange: () => toggleTick(pair),
  });
  pairOfBox.set(box, pair);
  return box;
}

function toggleTick(pair) {
  if (pair) setTicks([pair], !ticked.has(pair));
}

function setTicks(pairs, isTicked) {
  for (const pair of pairs) {
    if (isTicked && pair.accept) ticked.add(pair);
    else ticked.delete(pair);
  }
  const saved = [...ticked].map((pair) => [pairName(pair), pair.accept]);
  withStorage((storage) => storage.setItem(TICKS_KEY, JSON.stringify(saved)));
  showTicks();
}

// `accept` holds the picture's digest, so no tick passes to another picture. Returns the pairs that lost theirs.
function restoreTicks() {
  const saved = new Map(withStorage((storage) => JSON.parse(storage.getItem(TICKS_KEY))));
  const known = report.pairs.filter((pair) => pair.accept && saved.has(pairName(pair)));
  for (const pair of known) if (saved.get(pairName(pair)) === pair.accept) ticked.add(pair);
  showTicks();
  return known.filter((pair) => !ticked.has(pair));
}

// A sandboxed page has no storage, and its ticks last only until a reload.
function withStorage(use) {
  try {
    return use(sessionStorage);
  } catch {
    return null;
  }
}

function showTicks() {
  for (const box of document.querySelectorAll(".tick")) box.checked = ticked.has(pairOfBox.get(box));
  byId("ticked").hidden = ticked.size === 0;
  fill(
    byId("ticked"),
    tag("strong", {}, `Accept ${plural(ticked.size, "picture")}`),
    commandBox(acceptCommand([...ticked])),
    tag("button", { onclick: () => setTicks([...ticked], false) }, "Untick all"),
  );
}
