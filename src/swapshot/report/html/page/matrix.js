// The table of cases by backend. Rows are added as they scroll into view, which keeps thousands of pairs quick.

const PAIRS_AT_ONCE = 80;
const matrix = { cases: [], columns: [], links: new Map() };

function showMatrix(cases) {
  const used = new Set(cases.flat().map((pair) => pair.backend));
  Object.assign(matrix, { cases, columns: backends.filter((name) => used.has(name)), links: new Map() });
  const headings = ["Case", ...matrix.columns].map((name) => tag("th", { scope: "col" }, name));
  fill(
    byId("matrix"),
    cases.length > 0 ? tag("thead", {}, tag("tr", {}, headings)) : tag("caption", {}, "No pair matches these filters."),
    tag("tbody", {}),
  );
  byId("matrix").style.setProperty("--columns", matrix.columns.length);
  showMoreRows();
}

function showMoreRows() {
  const body = byId("matrix").tBodies[0];
  const end = body.rows.length + Math.ceil(PAIRS_AT_ONCE / (matrix.columns.length || 1));
  body.append(...matrix.cases.slice(body.rows.length, end).map(matrixRow));
  byId("more").hidden = end >= matrix.cases.length;
}

function matrixRow(pairs) {
  const tags = [...new Set(pairs.flatMap((pair) => pair.tags))];
  return tag(
    "tr",
    {},
    tag("th", { scope: "row" }, pairs[0].case, tag("small", { class: "quiet" }, tags.join(", "))),
    matrix.columns.map((name) => tag("td", {}, pairs.filter((pair) => pair.backend === name).map(matrixCell))),
  );
}

function matrixCell(pair) {
  const link = tag(
    "a",
    {
      href: addressOf(pair),
      title: printable(withoutCode(pair.cause)),
      "aria-label": `${pairName(pair)}: ${pair.status}`,
    },
    thumbnail(pair),
    tag(
      "span",
      { class: "words" },
      tag("span", { class: "backend" }, pair.backend),
      tag("span", { class: "marks" }, badge(pair.status), changeMarks(pair)),
      pair.score !== null && tag("span", { class: "score" }, scoreText(pair.score, pair.threshold)),
      tag("span", { class: "why quiet" }, withCode(briefly(pair))),
    ),
  );
  matrix.links.set(pair, link);
  return tag("div", { class: `cell ${pair.status}` }, link, pair.accept && tickBox(pair));
}

function thumbnail(pair) {
  const blank = () => tag("span", { class: "thumbnail" }, icon(pair.status));
  const onerror = ({ target }) => target.replaceWith(blank());
  const src = `files/${pair.thumbnail}`;
  return pair.thumbnail
    ? tag("img", { class: "thumbnail", loading: "lazy", decoding: "async", alt: "", src, onerror })
    : blank();
}

function whyMismatch(pair) {
  if (pair.score !== null && pair.score < pair.threshold) return `below ${pair.threshold}`;
  if (pair.gates.length > 0) return `fails the ${pair.gates[0]} gate`;
  return pair.checksumDiffers ? "checksum differs" : "one tile differs";
}

function briefly(pair) {
  if (pair.status === "pass") return pair.capture !== "off" && `capture ${pair.capture}`;
  if (pair.status === "new") return "no golden yet";
  if (pair.status === "fail" && pair.firstBadCall !== null) return `wrong from call ${pair.firstBadCall}`;
  if (pair.status === "fail") return pair.diagnosis || whyMismatch(pair);
  return pair.kind || pair.diagnosis || pair.cause;
}

function focusedPair() {
  const cell = document.activeElement.closest(".cell");
  return cell && [...matrix.links].find(([, link]) => link.parentNode === cell)[0];
}

function focusPair(pair) {
  if (!matrix.cases.some((pairs) => pairs.includes(pair))) return;
  while (!matrix.links.has(pair)) showMoreRows();
  matrix.links.get(pair).focus();
}
