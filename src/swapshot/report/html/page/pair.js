// The page of one pair, from what details.py wrote about it.

const MOST_PROBED_BYTES = 2 ** 27;
let openPair = null;
let viewer = null;
let visit = 0; // what loads for an earlier visit is dropped

function closePair() {
  viewer?.close();
  openPair = viewer = null;
  visit++;
  fill(byId("pair"));
}

async function showPair(pair) {
  closePair();
  openPair = pair;
  const thisVisit = visit;
  const page = fill(byId("pair"), pairHeading(pair));
  try {
    const [key, place] = pair.details;
    const details = (await load(key))[place];
    const named = Object.entries(details.pictures).filter(([, picture]) => picture);
    const loaded = await Promise.allSettled(named.map(async ([name, picture]) => [name, await loadPicture(picture)]));
    if (thisVisit !== visit) return;
    const pictures = Object.fromEntries(loaded.filter((one) => one.value).map((one) => one.value));
    if (pictures.actual && pictures.golden) lineUp(pictures, details);
    if (pictures.actual) viewer = new Viewer(pictures, regionsOf(details, pictures.actual));
    fill(
      page,
      pairHeading(pair),
      explanation(details, pair),
      verdictCards(details, pair),
      loaded.filter((one) => one.reason).map((one) => problemNote(one.reason)),
      viewer?.element,
      details.finding && evidenceCard(details),
      details.diagnosis && diagnosisCard(details.diagnosis),
      tag("div", { class: "halves" }, commandsCard(details, pair), factsCard(details)),
      details.texts.length > 0 && card("Files", details.texts.map(foldedText)),
    );
    viewer?.start();
  } catch (error) {
    if (thisVisit === visit) page.append(problemNote(error));
  }
}

const card = (title, ...children) => tag("section", { class: "card padded" }, tag("h2", {}, title), children);

function pairHeading(pair) {
  const order = reviewOrder();
  const place = order.indexOf(pair);
  const link = (target, label, key) =>
    tag("a", { class: "button", href: Boolean(target) && addressOf(target) }, label, tag("kbd", {}, key));
  return tag(
    "nav",
    { class: "heading" },
    tag("a", { class: "button", href: addressOf(null) }, "← Overview"),
    tag("h1", {}, pair.case, tag("span", { class: "quiet" }, " on "), pair.backend),
    badge(pair.status),
    changeMarks(pair),
    tag("span", { class: "spring" }),
    pair.accept && tag("label", { class: "button" }, tickBox(pair), "Tick to accept", tag("kbd", {}, "x")),
    place >= 0 && tag("span", { class: "quiet" }, `${place + 1} of ${order.length}`),
    link(order[place - 1], "Previous", "k"),
    link(order[place + 1], "Next", "j"),
  );
}

function explanation({ row }, pair) {
  const changes = Object.entries(pair.changes).map(([kind, detail]) => `${kind}, ${detail.split(": ")[0]}`);
  const facts = factList([
    ["Cause", withCode(row.cause)],
    ["Remedy", withCode(row.remedy)],
    ["GL errors", row.gl_errors.replaceAll(" | ", "\n")],
    ["Diagnosis", withCode(row.diagnosis)],
    ["Reproducer", row.repro],
    ["Baseline", changes.join("; ")],
    ["Warning", withCode(row.warnings)],
  ]);
  return facts && tag("section", { class: `notice ${row.status}` }, facts);
}

// A golden may show only the recorded window, or only the crop. This follows images/area.py.
function lineUp(pictures, { windowPart, criteria: { crop } }) {
  const { golden } = pictures;
  const hasSizeOf = (region) => region && region.width === golden.width && region.height === golden.height;
  const isCropOfWindow = hasSizeOf(crop) && crop.x === windowPart?.x && crop.y === windowPart?.y;
  if (hasSizeOf(windowPart) && !isCropOfWindow) pictures.actual = partOf(pictures.actual, windowPart);
  else if (hasSizeOf(crop)) golden.corner = crop;
}

function regionsOf({ criteria: { crop, ignore }, score }, actual) {
  // Where another gate failed, SSIM's worst tile may be a harmless one.
  const worst = score?.comparison?.breaches.find((breach) => breach.region)?.region ?? score?.comparison?.worst_region;
  return [
    crop && { ...crop, name: "crop", width: crop.width || actual.width, height: crop.height || actual.height },
    ...ignore.map((region) => ({ ...region, name: "ignored" })),
    worst && { ...worst, name: "worst tile" },
  ].filter(Boolean);
}

function evidenceCard({ finding, row }) {
  const repeatsCause = row.cause.startsWith(finding.evidence);
  return card(
    "Evidence",
    !repeatsCause && tag("pre", {}, finding.evidence),
    factList([
      ["Kind", finding.kind],
      ["Blame", finding.blame],
      ["Module", finding.module],
      ["Offset", finding.offset],
      ["Entered through", finding.entry_call],
      ["Called by", finding.caller],
      ...Object.entries(finding.facts),
    ]),
    finding.stack.length > 0 && tag("pre", {}, finding.stack.join("\n")),
  );
}

function diagnosisCard({ text, first_bad_call, facts, pictures, texts, commands }) {
  function exhibit({ title, key }) {
    const figure = tag("figure", {}, tag("figcaption", {}, title));
    loadPicture(key).then(
      (canvas) => figure.append(setUp(canvas, { role: "img", "aria-label": title }, [])),
      (error) => figure.append(problemNote(error)),
    );
    figure.onclick = () => figure.classList.toggle("large");
    return figure;
  }
  return card(
    first_bad_call === null ? "Diagnosis" : `Diagnosis: it first goes wrong at call ${first_bad_call}`,
    tag("p", {}, withCode(text)),
    tag(
      "div",
      { class: "halves" },
      pictures.length > 0 && tag("div", { class: "exhibits" }, pictures.map(exhibit)),
      factList(facts.map(([label, fact]) => [label, withCode(fact)])),
    ),
    commands.map(commandBox),
    texts.length > 0 && tag("div", {}, texts.map(foldedText)),
  );
}

function commandsCard({ commands }, pair) {
  const lines = [
    ["Make this picture the golden", pair.accept && acceptCommand([pair])],
    ["Replay it again", commands.rerun],
    ["Find where it first goes wrong", commands.diagnose],
    ["Make a small trace that still fails", commands.minimize],
    ["Open the capture", commands.capture],
    ["The replayer's own command line", commands.replay],
  ].filter(([, line]) => line);
  const boxes = lines.map(([title, line]) => tag("div", {}, tag("h3", {}, title), commandBox(line)));
  return lines.length > 0 && card("Commands", boxes);
}

function factsCard({ row, source, trace, goldens = [], checksum, score, breaches = [] }) {
  const marked = (golden) => (goldens.length > 1 && golden === row.golden ? `${golden} (the best match)` : golden);
  return card(
    "Facts",
    factList([
      ["Trace", source && (source.member ? `${source.member} in ${source.path}` : source.path)],
      ["Trace SHA-256", trace && tag("code", {}, trace.sha256)],
      ["Target call", row.target_call],
      ["Target swap", row.target_swap],
      ["Golden", goldens.map(marked).join("\n")],
      ["Expected checksum", checksum],
      ["Actual checksum", score?.checksum],
      ["Differing pixels", score?.comparison?.differing_pixels.toLocaleString("en")],
      ["Wrong pixels", row.wrong_pixels?.toLocaleString("en")],
      ["Failed gates", breaches.join("\n")],
      ["ssim", row.ssim !== null && scoreText(row.ssim)],
      ["ssim_global", row.ssim_global !== null && scoreText(row.ssim_global)],
      ["Device", row.device],
      ["Renderer", row.renderer],
      ["Driver", row.driver],
      ["Capture", row.rdc && [captureLink(row), `\n${plural(row.rdc_bytes, "byte")}, not included in the report`]],
      ["Capture SHA-256", row.rdc_sha256 && tag("code", {}, row.rdc_sha256)],
      ["Expectation", row.expect],
      ["Attempts", row.expect === "flaky" && row.attempts],
      ["Reason", row.reason],
      ["Tags", row.tags.replaceAll("|", ", ")],
    ]),
  );
}

// Captures are too large to copy into the report, so this link needs the folder around it.
function captureLink({ rdc, rdc_bytes }) {
  const href = rdc.replace(/^results\//, "../").split("/").map(encodeURIComponent).join("/");
  const absent = "The capture is not part of the report. Get it from the workspace that made this report.";
  const link = tag("a", { href, download: true, onclick: download }, rdc);
  async function download(event) {
    event.preventDefault();
    // Probing a file reads all of it, so the manifest stands in for a large capture.
    if (await exists(rdc_bytes > MOST_PROBED_BYTES ? `${href}.json` : href)) tag("a", { href, download: true }).click();
    else showProblemAfter(link, new Error(absent));
  }
  return link;
}

function foldedText({ title, path, key }) {
  const fold = tag("details", {}, tag("summary", {}, title, tag("small", { class: "quiet" }, path)));
  const show = (text) => fold.append(tag("div", { class: "command file" }, tag("pre", {}, text), copyButton(text)));
  const open = () => load(key).then(show, (error) => fold.append(problemNote(error)));
  fold.addEventListener("toggle", open, { once: true });
  return fold;
}
