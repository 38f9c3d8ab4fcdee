// Which pairs are shown, and in what order. The address holds the filters and the open pair, so both can be linked.

const FILTERS = ["search", "status", "on", "change", "group"];
const backends = [...new Set(report.pairs.map((pair) => pair.backend))].sort();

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

const addressOf = (pair) => addressWith({ case: pair?.case, backend: pair?.backend });

function setFilters(changes) {
  location.replace(addressWith(changes));
}

// What is new since the baseline comes before all else, then the worst status.
function urgency(pair) {
  const isNew = report.stoppingKinds.some((kind) => kind in pair.changes);
  return report.statuses.indexOf(pair.status) - (isNew ? report.statuses.length : 0);
}

function searchText(pair) {
  pair.text ??= [pair.case, pair.backend, pair.status, pair.kind, pair.cause, pair.diagnosis, ...pair.tags]
    .join(" ")
    .toLowerCase();
  return pair.text;
}

// One array of pairs for each case that the filters leave, failures first.
function shownCases() {
  const { search = "", status, on, change, group } = Object.fromEntries(address());
  const words = search.toLowerCase().split(/\s+/).filter(Boolean);
  const cases = new Map();
  for (const pair of report.pairs) {
    const fits =
      (!status || status.split(",").includes(pair.status)) &&
      (!on || pair.backend === on) &&
      (!change || change in pair.changes) &&
      (!group || pair.group === group) &&
      words.every((word) => searchText(pair).includes(word));
    if (!fits) continue;
    if (!cases.has(pair.case)) cases.set(pair.case, { pairs: [], urgency: Infinity });
    const row = cases.get(pair.case);
    row.pairs.push(pair);
    row.urgency = Math.min(row.urgency, urgency(pair));
  }
  return [...cases.values()].sort((one, other) => one.urgency - other.urgency).map((row) => row.pairs);
}

// The order of j and k: every failure comes before the first pass.
const reviewOrder = () => shownCases().flat().sort((one, other) => urgency(one) - urgency(other));
