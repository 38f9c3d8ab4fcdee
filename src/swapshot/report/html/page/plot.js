// Scores against their thresholds: mismatches first, then by the narrowest margin.

const PLOT = { width: 340, height: 140, left: 50, top: 10, right: 6, bottom: 8 };
const PLOT_LEVELS = [0, 0.9, 0.99, 0.999, 0.9999, 1];

// Scores crowd near 1, so the axis is logarithmic: 0.9 is at 1, 0.99 at 2, and so on.
const nines = (score) => clamp(-Math.log10(Math.max(1 - score, 1e-9)), 0, PLOT_LEVELS.length - 1);
const margin = (pair) => nines(pair.score) - nines(pair.threshold);
const isMismatch = (pair) => pair.image === "mismatch";
const failsElsewhere = (pair) => isMismatch(pair) && pair.score >= pair.threshold;
const worstFirst = (one, other) => isMismatch(other) - isMismatch(one) || margin(one) - margin(other);

function showPlot(shown) {
  const pairs = shown.filter((pair) => pair.score !== null).sort(worstFirst);
  byId("plot").hidden = pairs.length === 0;
  const step = (PLOT.width - PLOT.left - PLOT.right) / pairs.length;
  const rise = (PLOT.height - PLOT.top - PLOT.bottom) / (PLOT_LEVELS.length - 1);
  const x = (index) => PLOT.left + step * (index + 0.5);
  const y = (score) => PLOT.height - PLOT.bottom - rise * nines(score);
  const path = (name, piece) => shape("path", { class: name, d: pairs.map(piece).join("") });
  const mark = (image, outline) => (pair, index) =>
    pair.image === image ? `M${x(index).toFixed(1)} ${y(pair.score).toFixed(1)}${outline}` : "";

  const hint = "Point at a mark, or click it to open the pair.";
  const caption = tag("p", { class: "caption quiet" }, hint);
  const cursor = shape("path", { class: "cursor" });
  function indexAt(event) {
    const box = event.currentTarget.getBoundingClientRect();
    const place = ((event.clientX - box.left) * PLOT.width) / box.width;
    return clamp(Math.floor((place - PLOT.left) / step), 0, pairs.length - 1);
  }
  function point(event) {
    const index = indexAt(event);
    const pair = pairs[index];
    cursor.setAttribute("d", `M${x(index)} 0V${PLOT.height}`);
    const score = scoreText(pair.score, pair.threshold);
    const but = failsElsewhere(pair) ? `, but ${whyMismatch(pair)}` : "";
    fill(caption, `${pairName(pair)}: ${score}, needs ${pair.threshold}${but}`);
  }

  const plot = shape(
    "svg",
    {
      viewBox: `0 0 ${PLOT.width} ${PLOT.height}`,
      role: "img",
      "aria-label": `${plural(pairs.length, "score")} against their thresholds`,
      onpointermove: point,
      onclick: (event) => location.assign(addressOf(pairs[indexAt(event)])),
    },
    PLOT_LEVELS.map((level) => [
      shape("path", { class: "grid", d: `M${PLOT.left} ${y(level)}H${PLOT.width - PLOT.right}` }),
      shape("text", { x: PLOT.left - 8, y: y(level) + 4 }, level),
    ]),
    cursor,
    path("threshold", (pair, index) => `M${x(index) - step / 2} ${y(pair.threshold)}h${step}`),
    path("match", mark("match", "h.01")),
    path("mismatch fail", mark("mismatch", "m-3.5-3.5l7 7m0-7l-7 7")),
  );
  const legend = tag(
    "p",
    { class: "legend" },
    tag("span", { class: "pass" }, "● match"),
    tag("span", { class: "fail" }, "✕ mismatch"),
    tag("span", {}, "— threshold"),
  );
  const elsewhere = "A ✕ above its threshold failed another gate or has the wrong checksum.";
  const note = pairs.some(failsElsewhere) && tag("small", { class: "quiet" }, elsewhere);
  fill(byId("plot"), tag("h2", {}, "SSIM against thresholds"), plot, legend, note, caption);
}
