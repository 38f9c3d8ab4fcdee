// What `swapshot bench` measured: each ratio with its interval, the slowest first.

const TIMING = { width: 340, inset: 14, height: 16, margin: 1.03, most: 40 };
const TIMING_TONES = { slower: "fail", faster: "pass", same: "pass", inconclusive: "pending" };

function showTiming(shown) {
  const pairs = shown.filter((pair) => pair.timing);
  pairs.sort((one, other) => (other.timing.ratio ?? 0) - (one.timing.ratio ?? 0));
  byId("timing").hidden = pairs.length === 0;
  const listed = pairs.slice(0, TIMING.most);
  // The scale is logarithmic, so that twice and half the time lie equally far from 1.
  const ends = listed.flatMap(({ timing }) => (timing.ratio ? [timing.low, timing.high] : []));
  const reach = Math.max(Math.log(1.1), ...ends.map((end) => Math.abs(Math.log(end))));
  const x = (ratio) => TIMING.width / 2 + (Math.log(ratio) / reach) * (TIMING.width / 2 - TIMING.inset);
  const middle = TIMING.height / 2;
  const drawing = (label, ...parts) =>
    shape("svg", { viewBox: `0 0 ${TIMING.width} ${TIMING.height}`, role: "img", "aria-label": label }, parts);

  function item(pair) {
    const { verdict, ratio, low, high, reference, note } = pair.timing;
    const figures = ratio && `${ratio.toFixed(3)} (${low.toFixed(3)} to ${high.toFixed(3)})`;
    const [left, right] = [x(1 / TIMING.margin), x(TIMING.margin)];
    return tag(
      "li",
      { class: TIMING_TONES[verdict] },
      tag("a", { href: addressOf(pair) }, pairName(pair)),
      tag("p", {}, tag("b", {}, verdict), ` against ${reference}`, figures && `: ${figures}`),
      ratio &&
        drawing(
          figures,
          shape("rect", { class: "margin", x: left, width: right - left, height: TIMING.height }),
          shape("path", { class: "one", d: `M${x(1)} 0V${TIMING.height}` }),
          shape("path", { class: "interval", d: `M${x(low)} ${middle}H${x(high)}m0-4v8M${x(low)} ${middle - 4}v8` }),
          shape("circle", { cx: x(ratio), cy: middle, r: 3.5 }),
        ),
      note && tag("small", { class: "quiet" }, withCode(note)),
    );
  }

  const levels = [Math.exp(-reach), 1, Math.exp(reach)];
  const axis = drawing("The scale", levels.map((level) => shape("text", { x: x(level), y: 12 }, level.toFixed(2))));
  const more = pairs.length > listed.length ? ` timing.csv has ${pairs.length - listed.length} more.` : "";
  const legend = tag("small", { class: "quiet" }, `Further right is slower. A ratio within the grey band counts as the same speed.${more}`);
  fill(byId("timing"), tag("h2", {}, "Time against the reference"), tag("ul", {}, listed.map(item)), axis, legend);
}
