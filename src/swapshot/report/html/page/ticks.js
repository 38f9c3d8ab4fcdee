// The ticked pairs, and the one command that accepts them all.

const ticked = new Set();
const pairOfBox = new WeakMap();

const acceptCommand = (pairs) => `swapshot accept ${pairs.map((pair) => pair.accept).join(" ")}`;

function tickBox(pair) {
  const box = tag("input", {
    type: "checkbox",
    class: "tick",
    checked: ticked.has(pair),
    "aria-label": `Accept ${pair.case} on ${pair.backend}`,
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
  for (const box of document.querySelectorAll(".tick")) box.checked = ticked.has(pairOfBox.get(box));
  byId("ticked").hidden = ticked.size === 0;
  fill(
    byId("ticked"),
    tag("strong", {}, `Accept ${plural(ticked.size, "picture")}`),
    commandBox(acceptCommand([...ticked])),
    tag("button", { onclick: () => setTicks([...ticked], false) }, "Untick all"),
  );
}
