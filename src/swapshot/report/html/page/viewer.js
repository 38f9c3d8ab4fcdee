// Golden, actual and heat map under one zoom. The address holds the mode and the zoom, so that a link shows the same.

const MODES = { side: "Side by side", slider: "Slider", flicker: "Flicker", diff: "Heat map" };
const TITLES = { golden: "Golden", actual: "Actual", diff: "Heat map" };
const MOST_ZOOM = 96;
const FLICKER_MS = 500;
const PAN_STEP = 60;
const LINK_MS = 300; // browsers refuse to change the address as often as a drag would
const choices = { mode: "side", outlines: true, full: false }; // they last from pair to pair

// The viewer fills the window. A browser lets the window fill the screen only after a click or a key.
function setFullScreen(isFull) {
  choices.full = isFull;
  byId("pair").classList.toggle("full", isFull);
  if (!isFull && document.fullscreenElement) document.exitFullscreen();
  viewer?.fullButton.setAttribute("aria-pressed", isFull);
  viewer?.link();
}

function toggleFullScreen() {
  setFullScreen(!choices.full);
  if (choices.full && document.fullscreenEnabled) document.documentElement.requestFullscreen().catch(() => {});
}

class Viewer {
  // `pictures` are canvases by the keys of TITLES; `regions` have a name from OUTLINES.
  constructor(pictures, regions) {
    Object.assign(this, { pictures, regions, view: null, panes: [], flipped: false, linkedAt: -Infinity });
    this.width = Math.max(...Object.values(pictures).map((picture) => picture.width));
    this.height = Math.max(...Object.values(pictures).map((picture) => picture.height));
    this.stage = tag("div", { class: "stage", tabindex: 0, "aria-label": "Pictures" });
    this.readout = tag("output", { id: "readout" }, "Double-click to zoom, drag to pan, and point at a pixel to read it.");
    this.zoomLabel = tag("output", { id: "zoom" });
    this.slider = tag("input", { type: "range", max: 100, step: 0.1, "aria-label": "Golden to actual" });
    this.slider.oninput = () => this.paint();
    this.modeButtons = Object.entries(MODES).map(([mode, label]) =>
      tag("button", { value: mode, disabled: !this.allows(mode), onclick: () => this.setMode(mode) }, label),
    );
    this.outlineButton = tag("button", { onclick: () => this.toggleOutlines() }, "Outlines");
    this.fullButton = tag("button", { onclick: toggleFullScreen }, "Full screen");
    this.element = tag("section", { class: "card viewer" }, this.toolbar(), this.stage, this.footer());
    this.resizing = new ResizeObserver(() => this.paint());
    this.resizing.observe(this.stage);
    this.stage.style.setProperty("--shape", this.width / this.height);
    this.stage.style.setProperty("--height", `${this.height}px`);
  }

  // Once the element is in the page.
  start() {
    const keys = address();
    const [percent, x, y] = ["zoom", "x", "y"].map((key) => parseFloat(keys.get(key)));
    const mode = Object.hasOwn(MODES, keys.get("mode")) ? keys.get("mode") : choices.mode;
    const isZoomed = percent > 0 && Number.isFinite(x + y);
    this.view = isZoomed ? { zoom: Math.min(percent / 100, MOST_ZOOM), x, y } : null;
    choices.full ||= keys.has("full");
    this.setMode(this.allows(mode) ? mode : "side");
    choices.mode = mode; // for the next pair that allows it
    setFullScreen(choices.full);
  }

  link() {
    clearTimeout(this.linking);
    const rounded = (number) => String(Math.round(number * 10) / 10);
    const [zoom, x, y] = this.view ? [this.view.zoom * 100, this.view.x, this.view.y].map(rounded) : [];
    const linked = addressWith({ mode: this.mode !== "side" && this.mode, zoom, x, y, full: choices.full && "1" });
    const wait = this.linkedAt + LINK_MS - performance.now();
    if (linked === location.hash) return;
    if (wait > 0) {
      this.linking = setTimeout(() => this.link(), wait);
    } else {
      this.linkedAt = performance.now();
      history.replaceState(null, "", linked);
    }
  }

  toolbar() {
    return tag(
      "div",
      { class: "toolbar" },
      tag("div", { class: "joined" }, this.modeButtons),
      tag("span", { class: "spring" }),
      this.worstTile() && tag("button", { onclick: () => this.zoomToWorst() }, "Worst tile"),
      this.regions.length > 0 && this.outlineButton,
      this.zoomLabel,
      tag(
        "div",
        { class: "joined" },
        tag("button", { "aria-label": "Zoom out", onclick: () => this.zoomBy(0.5) }, "−"),
        tag("button", { "aria-label": "Zoom in", onclick: () => this.zoomBy(2) }, "+"),
        tag("button", { onclick: () => this.look(null) }, "Fit"),
      ),
      this.fullButton,
    );
  }

  footer() {
    const key = (name) => tag("span", {}, tag("i", { class: `key ${name.replace(" ", "-")}` }), name);
    const names = [...new Set(this.regions.map((region) => region.name))];
    const heat = this.pictures.diff && tag("span", {}, "difference: 1", tag("i", { class: "key heat" }), "255");
    return tag("div", { class: "under" }, this.readout, tag("p", { class: "legend" }, names.map(key), heat));
  }

  close() {
    clearInterval(this.timer);
    clearTimeout(this.linking);
    this.resizing.disconnect();
  }

  allows(mode) {
    const { golden, actual, diff } = this.pictures;
    return mode === "side" || Boolean(mode === "diff" ? diff : golden && actual);
  }

  setMode(mode) {
    if (!this.allows(mode)) return;
    this.mode = choices.mode = mode;
    for (const button of this.modeButtons) button.setAttribute("aria-pressed", button.value === mode);
    this.panes = (mode === "side" ? Object.keys(this.pictures) : [mode]).map((name) => this.pane(name));
    fill(this.stage, this.panes.map((pane) => pane.figure));
    clearInterval(this.timer);
    const mayMove = !matchMedia("(prefers-reduced-motion: reduce)").matches;
    if (mode === "flicker" && mayMove) this.timer = setInterval(() => this.flip(), FLICKER_MS);
    this.paint();
    this.link();
  }

  pane(name) {
    const canvas = tag("canvas", {
      role: "img",
      "aria-label": TITLES[name] ?? MODES[name],
      onpointerdown: (event) => canvas.setPointerCapture(event.pointerId),
      onpointermove: (event) => this.point(event),
      ondblclick: (event) => this.zoomBy(event.shiftKey ? 0.25 : 4, this.placeOf(event)),
      onwheel: (event) => this.wheel(event),
    });
    const caption = tag("figcaption", {});
    const frame = tag("div", { class: "frame" }, canvas, name === "slider" && this.slider);
    return { name, canvas, caption, figure: tag("figure", {}, caption, frame) };
  }

  // The view that was chosen, or else the one that fits.
  currentView() {
    const { clientWidth, clientHeight } = this.panes[0].canvas;
    const fit = Math.min(clientWidth / this.width, clientHeight / this.height, MOST_ZOOM);
    return { zoom: fit, x: this.width / 2, y: this.height / 2, ...this.view, fit };
  }

  look(view) {
    this.view = view && { zoom: view.zoom, x: clamp(view.x, 0, this.width), y: clamp(view.y, 0, this.height) };
    this.paint();
    this.link();
  }

  paint() {
    if (!this.stage.clientWidth) return;
    const view = this.currentView();
    const shown = { slider: ["golden", "actual"], flicker: [this.flipped ? "golden" : "actual"] };
    for (const { name, canvas, caption } of this.panes) {
      const names = shown[name] ?? [name];
      const layers = names.map((one, index) => ({
        picture: this.pictures[one],
        from: (index * this.slider.value) / 100,
        hasValues: one !== "diff",
      }));
      paint(canvas, view, layers, choices.outlines ? this.regions : []);
      fill(caption, names.map((one) => this.title(one)));
    }
    this.outlineButton.setAttribute("aria-pressed", choices.outlines);
    fill(this.zoomLabel, `${Math.round(view.zoom * 100)}%`);
  }

  title(name) {
    const { width, height } = this.pictures[name];
    return tag("span", {}, TITLES[name], tag("small", {}, `${width} × ${height}`));
  }

  // The point of the picture under the pointer.
  placeOf(event) {
    const view = this.currentView();
    const origin = originOn(event.target, view);
    return { x: (event.offsetX - origin.x) / view.zoom, y: (event.offsetY - origin.y) / view.zoom };
  }

  point(event) {
    if (event.buttons === 1 && this.view) this.pan(-event.movementX, -event.movementY);
    this.readValues(this.placeOf(event));
  }

  readValues(place) {
    const [x, y] = [Math.floor(place.x), Math.floor(place.y)];
    const valuesOf = (picture) => picture && pixelAt(picture, { x, y });
    const [golden, actual] = [this.pictures.golden, this.pictures.actual].map(valuesOf);
    if (!golden && !actual) return;
    const swatch = (values) => tag("i", { class: "key", style: `background: rgb(${values})` });
    const sample = (name, values) => values && tag("span", {}, swatch(values), `${name} ${values.join(" ")}`);
    const apart = golden && actual && actual.map((value, channel) => value - golden[channel]);
    fill(
      this.readout,
      tag("span", {}, `x ${x} y ${y}`),
      sample("golden", golden),
      sample("actual", actual),
      apart && tag("span", {}, `difference ${apart.join(" ")}`),
    );
  }

  // The wheel scrolls the page until the pictures have been clicked.
  wheel(event) {
    if (!event.ctrlKey && document.activeElement !== this.stage) return;
    event.preventDefault();
    this.zoomBy(2 ** clamp(-event.deltaY / 200, -1, 1), this.placeOf(event));
  }

  zoomBy(factor, around = this.currentView()) {
    const view = this.currentView();
    const zoom = Math.min(view.zoom * factor, MOST_ZOOM);
    const towards = (axis) => around[axis] + ((view[axis] - around[axis]) * view.zoom) / zoom;
    this.look(zoom > view.fit ? { zoom, x: towards("x"), y: towards("y") } : null);
  }

  pan(right, down) {
    const { zoom, x, y } = this.currentView();
    this.look({ zoom, x: x + right / zoom, y: y + down / zoom });
  }

  worstTile() {
    return this.regions.find((region) => region.name === "worst tile");
  }

  zoomToWorst() {
    const tile = this.worstTile();
    if (!tile) return;
    const { clientWidth, clientHeight } = this.panes[0].canvas;
    const zoom = Math.floor(Math.min(clientWidth, clientHeight) / (1.5 * Math.max(tile.width, tile.height)));
    const middle = { x: tile.x + tile.width / 2, y: tile.y + tile.height / 2 };
    this.look({ zoom: clamp(zoom, 1, MOST_ZOOM), ...middle });
    this.readValues(middle);
  }

  toggleOutlines() {
    choices.outlines = !choices.outlines;
    this.paint();
  }

  flip() {
    this.flipped = !this.flipped;
    this.paint();
  }

  nudge(direction) {
    clearInterval(this.timer);
    if (this.mode === "slider") this.slider.valueAsNumber += 5 * direction;
    this.flip();
  }

  keys() {
    return {
      ...Object.fromEntries(Object.keys(MODES).map((mode, index) => [index + 1, () => this.setMode(mode)])),
      "+": () => this.zoomBy(2),
      "=": () => this.zoomBy(2),
      "-": () => this.zoomBy(0.5),
      0: () => this.look(null),
      w: () => this.zoomToWorst(),
      f: toggleFullScreen,
      ...(choices.full && { Escape: () => setFullScreen(false) }),
      o: () => this.toggleOutlines(),
      ArrowLeft: () => this.nudge(-1),
      ArrowRight: () => this.nudge(1),
      "Shift+ArrowLeft": () => this.pan(-PAN_STEP, 0),
      "Shift+ArrowRight": () => this.pan(PAN_STEP, 0),
      "Shift+ArrowUp": () => this.pan(0, -PAN_STEP),
      "Shift+ArrowDown": () => this.pan(0, PAN_STEP),
    };
  }
}
