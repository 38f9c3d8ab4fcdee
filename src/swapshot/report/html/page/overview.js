// The overview: counts, filters, causes of errors, and around them the matrix and the plot.

const MOST_REMOVED = 20;
let shownFilters = null;

// A picture that is known to be wrong must be ticked on purpose.
const isUpForReview = (pair) => pair.accept && pair.status !== "xfail";

function setUpOverview() {
  const option = (value, label = value) => tag("option", { value }, label);
  const kinds = report.changeKinds.filter((kind) => report.pairs.some((pair) => kind in pair.changes));
  fill(byId("backend"), option("", "All backends"), backends.map((name) => option(name)));
  fill(byId("change"), option("", "Since the baseline"), kinds.map((kind) => option(kind)));
  byId("change").hidden = kinds.length === 0;
  showRemoved();
  showFlaky();

  byId("search").oninput = ({ target }) => setFilters({ search: target.value });
  byId("backend").onchange = ({ target }) => setFilters({ on: target.value });
  byId("change").onchange = ({ target }) => setFilters({ change: target.value });
  byId("clear-filters").onclick = () => location.replace("#");
  byId("tick-shown").onclick = () => setTicks(matrix.cases.flat().filter(isUpForReview), true);
  byId("more").onclick = showMoreRows;
  const nearEnd = new IntersectionObserver((seen) => seen.at(-1).isIntersecting && showMoreRows(), {
    rootMargin: "600px",
  });
  nearEnd.observe(byId("more"));
}

function showOverview() {
  const keys = address();
  if (addressOf(null) === shownFilters) return; // keep the rows that have been scrolled in
  shownFilters = addressOf(null);
  const cases = shownCases();
  const pairs = cases.flat();
  if (document.activeElement !== byId("search")) byId("search").value = keys.get("search") ?? "";
  byId("backend").value = keys.get("on") ?? "";
  byId("change").value = keys.get("change") ?? "";
  byId("clear-filters").hidden = !FILTERS.some((key) => keys.has(key));
  byId("tick-shown").hidden = !pairs.some(isUpForReview);
  fill(byId("shown"), `${pairs.length.toLocaleString("en")} of ${plural(report.pairs.length, "pair")}`);
  const focused = document.activeElement.id;
  showCounts(keys.get("status")?.split(",") ?? []);
  showGroups(keys.get("group"));
  if (focused) byId(focused).focus();
  showMatrix(cases);
  showTiming(pairs);
  showPlot(pairs);
}

function showCounts(chosen) {
  const counts = report.statuses
    .map((status) => [status, report.pairs.filter((pair) => pair.status === status).length])
    .filter(([, count]) => count > 0);
  function button([status, count]) {
    const isChosen = chosen.includes(status);
    const toggled = isChosen ? chosen.filter((other) => other !== status) : [...chosen, status];
    return tag(
      "button",
      {
        id: `count-${status}`,
        class: `count ${status}`,
        "aria-pressed": String(isChosen),
        onclick: () => setFilters({ status: toggled.join(",") }),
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
      tag("p", { class: "signature" }, group.signature),
      tag("p", { class: "quiet" }, group.remedy),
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
  fill(byId("groups"), tag("h2", {}, "Causes of errors"), tag("ul", {}, report.groups.map(item)));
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
  const link = (pair) => tag("a", { href: addressOf(pair) }, `${pair.case} on ${pair.backend}`);
  const items = flaky.map((pair) => tag("li", {}, link(pair), `: ${pair.status} at attempt ${pair.flaky}`));
  byId("flaky").hidden = items.length === 0;
  fill(byId("flaky"), tag("h2", {}, `${plural(flaky.length, "pair")} marked as flaky`), tag("ul", {}, items));
}
