// The four facts about a pair, kept apart. Each function gives [the status that styles it, the answer, a note].

function replayVerdict({ row, replayed }) {
  const where = [row.device, row.renderer].filter(Boolean).join(", ");
  if (replayed) return ["pass", `Ran in ${row.replay_seconds.toFixed(1)} s`, where];
  if (row.failed_step === "replay") return ["error", "Failed", where];
  return ["skipped", "Not run", row.failed_step && `${row.failed_step} failed before it`];
}

function pictureVerdict({ row, criteria, score }, pair) {
  if (row.failed_step === "score") return ["error", "Could not be scored", ""];
  if (!score) return ["skipped", "Not scored", ""];
  if (!row.image) return row.actual ? ["new", "No golden", ""] : ["skipped", "No picture taken", ""];
  const tileNeeds = criteria.tile_threshold ? `needs ${criteria.tile_threshold}` : "not checked";
  const notes = [
    pair.gates.length > 0 && `failed ${pair.gates.length > 1 ? "gates" : "gate"}: ${pair.gates.join(", ")}`,
    score.comparison && `${row.metric} ${scoreText(pair.score, pair.threshold)}, needs ${row.threshold}`,
    score.comparison && `worst tile ${row.worst_tile.toFixed(3)}, ${tileNeeds}`,
    score.comparison && `tolerance ${row.tolerance}`,
    score.checksum && (pair.checksumDiffers ? "checksum differs" : "checksum matches"),
  ];
  const note = notes.filter(Boolean).join("\n");
  return row.image === "match" ? ["pass", "Matches", note] : ["fail", "Differs", note];
}

function frameVerdict({ row, validation }) {
  if (row.capture === "off") return ["skipped", "Off", ""];
  if (row.capture === "unsupported") return ["skipped", "Unsupported", row.capture_note];
  if (row.capture === "missing") return ["error", "Missing", row.capture_note];
  if (row.capture === "invalid") return ["error", "Invalid", row.capture_note];
  if (!validation) return ["skipped", row.rdc ? "Not checked" : "Not captured", ""];
  const frame = `Frame ${validation.frame ?? row.capture_frame}`;
  const thumbnail = validation.thumbnail_ssim !== null && `thumbnail ssim ${scoreText(validation.thumbnail_ssim)}`;
  const note = [validation.api, thumbnail].filter(Boolean).join(", ");
  return [row.capture === "valid" ? "pass" : "pending", frame, note];
}

function captureReplayVerdict({ row, validation }) {
  if (row.capture === "unverified") return ["pending", "Unverified", row.capture_note];
  if (row.events === null) return ["skipped", "Not replayed", ""];
  const counts = `${plural(row.events, "event")}, ${plural(row.draws ?? 0, "draw")}`;
  if (row.capture !== "valid") return ["error", "Opens, but is invalid", [counts, ...validation.messages].join("\n")];
  const likeness = row.capture_ssim !== null && `ssim ${scoreText(row.capture_ssim)} against the picture`;
  return ["pass", "Replays", [counts, likeness, row.capture_note].filter(Boolean).join("\n")];
}

function verdictCards(details, pair) {
  const verdicts = {
    Replay: replayVerdict,
    Picture: pictureVerdict,
    Capture: frameVerdict,
    "Capture's replay": captureReplayVerdict,
  };
  const cards = Object.entries(verdicts).map(([title, judge]) => {
    const [status, answer, note] = judge(details, pair);
    return tag(
      "div",
      { class: `card verdict ${status}` },
      tag("h2", {}, title),
      tag("strong", {}, icon(status), answer),
      tag("p", { class: "quiet" }, withCode(note)),
    );
  });
  return tag("section", { class: "verdicts" }, cards);
}
