// Which pairs are shown, and in what order. The address holds the filters and the open pair, so both can be linked.

// By its key in the address: what a filter is called, and whether a pair fits one of its values.
const FILTERS = {
  status: { label: "Status", fits: (pair, status) => pair.status === status },
  on: { label: "Backend", fits: (pair, backend) => pair.backend === backend },
  change: { label: "Since the baseline", fits: (pair, kind) => Object.hasOwn(pair.changes, kind) },
  group: { label: "Cause", fits: (pair, id) => pair.group === id },
};
const NO_VIEW = { mode: "", zoom: "", x: "", y: "", full: "" }; // the keys of viewer.js
const backends = [...new Set(report.pairs.map((pair) => pair.backend))].sort();
const groupsById = new Map(report.groups.map((group) => [group.id, group]));

const address = () => new URLSearchParams(location.hash.slice(1));

// The present address with some keys changed. An empty value removes its key.
function addressWith(changes) {
  const keys = address();
  for (const [key, value] of Object.entries(changes)) {
    if (value) keys.set(key, value);
    else keys.delete(key);
  }
  return `#${keys}`;
}

const addressOf = (pair) => addressWith({ case: pair?.case, backend: pair?.backend, ...NO_VIEW });

// Only statuses come in lists. A backend's name may have a comma of its own.
function chosenValues(key) {
  const value = address().get(key) ?? "";
  return (key === "status" ? value.split(",") : [value]).filter(Boolean);
}

const setFilters = (changes) => location.assign(addressWith(changes));

function toggleFilter(key, value) {
  const chosen = chosenValues(key);
  const toggled = chosen.includes(value) ? chosen.filter((other) => other !== value) : [...chosen, value];
  setFilters({ [key]: toggled.join(",") });
}

// What is new since the baseline comes before all else, then the worst status.
function urgency(pair) {
  const isNew = report.stoppingKinds.some((kind) => kind in pair.changes);
  return report.statuses.indexOf(pair.status) - (isNew ? report.statuses.length : 0);
}

// All that the overview says about a pair, in its cell or under the causes, and a little more.
function searchText(pair) {
  const group = groupsById.get(pair.group);
  const texts = [
    [pair.case, pair.backend, pair.status, pair.kind, pair.cause, pair.diagnosis, pair.keywords, briefly(pair) || ""],
    [pair.tags, Object.keys(pair.changes), group?.title, group?.remedy],
  ];
  return withoutCode(texts.flat(2).join(" ")).toLowerCase();
}

// One array of pairs for each case that the filters leave, failures first.
function shownCases() {
  const words = withoutCode(address().get("search") ?? "").toLowerCase().split(/\s+/).filter(Boolean);
  const chosen = Object.entries(FILTERS).map(([key, { fits }]) => ({ fits, values: chosenValues(key) }));
  const cases = new Map();
  for (const pair of report.pairs) {
    const isShown =
      chosen.every(({ fits, values }) => values.length === 0 || values.some((value) => fits(pair, value))) &&
      words.every((word) => (pair.text ??= searchText(pair)).includes(word));
    if (!isShown) continue;
    if (!cases.has(pair.case)) cases.set(pair.case, { pairs: [], urgency: Infinity });
    const row = cases.get(pair.case);
    row.pairs.push(pair);
    row.urgency = Math.min(row.urgency, urgency(pair));
  }
  return [...cases.values()].sort((one, other) => one.urgency - other.urgency).map((row) => row.pairs);
}

// The order of j and k: every failure comes before the first pass.
const reviewOrder = () => shownCases().flat().sort((one, other) => urgency(one) - urgency(other));
