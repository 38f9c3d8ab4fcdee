// Building blocks. Text enters the page through `fill` alone, as text nodes, so none of it can become markup.

const byId = (id) => document.getElementById(id);
const plural = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
const pairName = (pair) => `${pair.case} on ${pair.backend}`;
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

// Rounding must not make a score seem to reach a threshold that it missed.
function scoreText(score, threshold = -Infinity) {
  const rounded = score.toFixed(5);
  return score < threshold && Number(rounded) >= threshold ? String(score) : rounded;
}

function printable(text) {
  const hidden = /[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g;
  return text.replaceAll("\r\n", "\n").replace(hidden, (character) => {
    const code = character.charCodeAt(0);
    return code < 256 ? `\\x${code.toString(16).padStart(2, "0")}` : `\\u${code.toString(16)}`;
  });
}

// Children may be nested in arrays. False, null and "" are left out, so `condition && child` works.
function fill(element, ...children) {
  const present = children.flat(Infinity).filter((child) => child || child === 0);
  element.replaceChildren(...present.map((child) => (child instanceof Node ? child : printable(String(child)))));
  return element;
}

function setUp(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== false) element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, children);
}

const tag = (name, attributes, ...children) => setUp(document.createElement(name), attributes, children);
const shape = (name, attributes, ...children) =>
  setUp(document.createElementNS("http://www.w3.org/2000/svg", name), attributes, children);

// Each status has a shape and a word, so colour is never needed to tell them apart.
const ICONS = {
  error: "M8 2.2 14.3 13.3H1.7ZM8 6.6v2.8M8 11.3v.1",
  fail: "M4 4l8 8M12 4l-8 8",
  xpass: "M8 13V3M4 7l4-4 4 4",
  new: "M8 3v10M3 8h10",
  pending: "M8 2.5a5.5 5.5 0 1 0 .01 0M8 5v3l2 1.5",
  xfail: "M2.5 9c2-5 4-2 5.5-1s3.5 4 5.5-1",
  pass: "M3 8.5l3.5 3.5L13 4.5",
  skipped: "M4 8h8",
};

const icon = (status) =>
  shape("svg", { class: "icon", viewBox: "0 0 16 16", "aria-hidden": "true" }, shape("path", { d: ICONS[status] }));
const badge = (status) => tag("span", { class: `badge ${status}` }, icon(status), status);

// Messages put commands and keys between backticks.
const withCode = (text) => text && text.split(/`([^`]+)`/).map((part, at) => (at % 2 ? tag("code", {}, part) : part));
const withoutCode = (text) => text.replaceAll("`", "");

const problemNote = (error) => tag("p", { class: "notice error", role: "alert" }, error.message);

// It replaces the note of an earlier try.
function showProblemAfter(element, error) {
  element.parentNode.querySelector(":scope > [role=alert]")?.remove();
  element.after(problemNote(error));
}

function changeMarks(pair) {
  return Object.entries(pair.changes).map(([kind, detail]) => {
    const stops = report.stoppingKinds.includes(kind);
    return tag("span", { class: stops ? "change stops" : "change", title: withoutCode(detail) }, kind);
  });
}

function factList(facts) {
  const known = facts.filter(([, value]) => value || value === 0);
  const terms = known.map(([label, value]) => [tag("dt", {}, label), tag("dd", {}, value)]);
  return known.length > 0 && tag("dl", { class: "facts" }, terms);
}

// `text` may be a function that promises the text.
function copyButton(text, label = "Copy") {
  const button = tag("button", { class: "copy", onclick: () => copy().catch(fail) }, label);
  const fail = (error) => showProblemAfter(button, error);
  async function copy() {
    const value = typeof text === "function" ? await text() : text;
    // The clipboard API is absent over plain HTTP, which is how many CI servers are reached.
    const field = document.body.appendChild(tag("textarea", { class: "offstage" }));
    field.value = value;
    field.select();
    fill(button, document.execCommand("copy") ? "Copied" : "Could not copy");
    field.remove();
    button.focus();
    setTimeout(() => fill(button, label), 1500);
  }
  return button;
}

const commandBox = (line) => tag("div", { class: "command" }, tag("code", {}, line), copyButton(line));
