// The overview: counts, filters, causes of errors, and around them the matrix and the plot.

const MOST_REMOVED = 20;
const WIDTHS = { backend: 270, rest: 600, page: 1680 }; // to tell if the cards fit beside the matrix
let shownFilters = null;
let isTyping = false;

// A picture that is known to be wrong must be ticked on purpose.
const isUpForReview = (pair) => pair.accept && pair.status !== "xfail";

function setUpOverview() {
  const option = (value, label = value) => tag("option", { value }, label);
  const kinds = report.changeKinds.filter((kind) => report.pairs.some((pair) => kind in pair.changes));
  fill(byId("backend"), option("", "All backends"), backends.map((name) => option(name)));
  fill(byId("change"), option("", "Filter by change"), kinds.map((kind) => option(kind)));
  byId("change").hidden = kinds.length === 0;
  showRemoved();

  byId("search").oninput = ({ target }) => typeSearch(target.value);
  byId("search").onchange = () => (isTyping = false);
  byId("backend").onchange = ({ target }) => setFilters({ on: target.value });
  byId("change").onchange = ({ target }) => setFilters({ change: target.value });
  byId("clear-filters").onclick = () => location.assign("#");
  byId("tick-shown").onclick = () => setTicks(matrix.cases.flat().filter(isUpForReview), true);
  byId("more").onclick = showMoreRows;
  const nearEnd = new IntersectionObserver((seen) => seen.at(-1).isIntersecting && showMoreRows(), {
    rootMargin: "600px",
  });
  nearEnd.observe(byId("more"));

  const placeCards = () => {
    const hasRoom = Math.min(innerWidth, WIDTHS.page) >= WIDTHS.rest + backends.length * WIDTHS.backend;
    byId("columns").classList.toggle("beside", hasRoom);
  };
  addEventListener("resize", placeCards);
  placeCards();
}

// Back undoes a whole search, not one letter.
function typeSearch(search) {
  if (isTyping) location.replace(addressWith({ search }));
  else setFilters({ search });
  isTyping = true;
}

function showOverview() {
  const keys = address();
  if (addressOf(null) === shownFilters) return; // keep the rows that have been scrolled in
  shownFilters = addressOf(null);
  const cases = shownCases();
  const pairs = cases.flat();
  const search = keys.get("search") ?? "";
  if (byId("search").value !== search) [byId("search").value, isTyping] = [search, false];
  for (const [id, key] of [["backend", "on"], ["change", "change"]]) {
    byId(id).value = keys.get(key);
    if (byId(id).selectedIndex < 0) byId(id).value = "";
  }
  byId("clear-filters").hidden = !["search", ...Object.keys(FILTERS)].some((key) => keys.has(key));
  byId("tick-shown").hidden = !pairs.some(isUpForReview);
  fill(byId("shown"), `${pairs.length.toLocaleString("en")} of ${plural(report.pairs.length, "pair")}`);
  const focused = document.activeElement.id;
  showCounts(chosenValues("status"));
  showStrayFilters();
  showGroups(keys.get("group"));
  if (focused) byId(focused).focus();
  showMatrix(cases);
  showFlaky();
  showTiming(pairs);
  showPlot(pairs);
}

// A link may hold a filter for which this report has no control, such as a backend that has gone.
function showStrayFilters() {
  const buttons = Object.entries(FILTERS).map(([key, { label, fits }]) =>
    chosenValues(key)
      .filter((value) => !report.pairs.some((pair) => fits(pair, value)))
      .map((value) =>
        tag(
          "button",
          { title: "Remove this filter", "aria-pressed": "true", onclick: () => toggleFilter(key, value) },
          `${label}: ${value} (not in this report) ✕`,
        ),
      ),
  );
  fill(byId("stray-filters"), buttons);
}

function showCounts(chosen) {
  const counts = report.statuses
    .map((status) => [status, report.pairs.filter((pair) => pair.status === status).length])
    .filter(([, count]) => count > 0);
  function button([status, count]) {
    return tag(
      "button",
      {
        id: `count-${status}`,
        class: `count ${status}`,
        "aria-pressed": String(chosen.includes(status)),
        onclick: () => toggleFilter("status", status),
      },
      tag("b", {}, count.toLocaleString("en")),
      tag("span", {}, icon(status), status),
    );
  }
  const shares = counts.map(([status, count]) => tag("i", { class: status, style: `flex-grow: ${count}` }));
  fill(byId("counts"), counts.map(button), tag("div", { class: "shares" }, shares));
}

function showGroups(chosen) {
  const item = (group) =>
    tag(
      "li",
      {},
      tag("p", { class: "title" }, withCode(group.title)),
      tag("p", { class: "quiet" }, withCode(group.remedy)),
      tag(
        "button",
        {
          id: `group-${group.id}`,
          "aria-pressed": String(group.id === chosen),
          onclick: () => setFilters({ group: group.id === chosen ? "" : group.id }),
        },
        `Show ${plural(group.count, "pair")}`,
      ),
      copyButton(() => load(group.report), "Copy bug report"),
    );
  byId("groups").hidden = report.groups.length === 0;
  fill(byId("groups"), tag("h2", {}, `Causes of errors (${report.groups.length})`), tag("ul", {}, report.groups.map(item)));
}

function showRemoved() {
  const items = report.removed.slice(0, MOST_REMOVED).map(([name, backend]) => tag("li", {}, `${name} on ${backend}`));
  byId("removed").hidden = items.length === 0;
  fill(
    byId("removed"),
    tag("h2", {}, `${plural(report.removed.length, "pair")} removed since the baseline`),
    tag("ul", { class: "quiet" }, items, report.removed.length > MOST_REMOVED && tag("li", {}, "…")),
  );
}

function showFlaky() {
  const flaky = report.pairs.filter((pair) => pair.flaky).sort((one, other) => other.flaky - one.flaky);
  const link = (pair) => tag("a", { href: addressOf(pair) }, pairName(pair));
  const items = flaky.map((pair) => tag("li", {}, link(pair), `: ${pair.status} at attempt ${pair.flaky}`));
  byId("flaky").hidden = items.length === 0;
  fill(byId("flaky"), tag("h2", {}, `${plural(flaky.length, "pair")} marked as flaky`), tag("ul", {}, items));
}
