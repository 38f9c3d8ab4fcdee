// Drawing on a pane. A view is {zoom, x, y}: the screen pixels per pixel, and the point in the pane's middle.

const VALUES_FROM_ZOOM = 40;
const OUTLINES = {
  crop: { colour: "#ffffff", dashes: [8, 5] },
  ignored: { colour: "#59d2ff", dashes: [2, 4] },
  "worst tile": { colour: "#ffe14d", dashes: [] },
};

// Where the picture's top left corner lies on the pane.
const originOn = (pane, view) => ({
  x: Math.round(pane.clientWidth / 2 - view.x * view.zoom),
  y: Math.round(pane.clientHeight / 2 - view.y * view.zoom),
});

// A picture that shows only a part of the others has a `corner`: where its top left pixel lies in them.
const cornerOf = (picture) => picture.corner ?? { x: 0, y: 0 };

function pixelAt(picture, place) {
  const [x, y] = [place.x - cornerOf(picture).x, place.y - cornerOf(picture).y];
  const inside = x >= 0 && y >= 0 && x < picture.width && y < picture.height;
  return inside ? [...picture.getContext("2d").getImageData(x, y, 1, 1).data.slice(0, 3)] : null;
}

function partOf(picture, { x, y, width, height }) {
  const part = tag("canvas", { width, height });
  part.getContext("2d", { willReadFrequently: true }).drawImage(picture, -x, -y);
  return part;
}

// Each layer is {picture, from, hasValues}, and covers the pane rightwards of the fraction `from`.
function paint(pane, view, layers, regions) {
  const [width, height] = [pane.clientWidth, pane.clientHeight];
  pane.width = Math.round(width * devicePixelRatio);
  pane.height = Math.round(height * devicePixelRatio);
  const pen = pane.getContext("2d");
  const origin = originOn(pane, view);
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.imageSmoothingEnabled = view.zoom < 1;
  pen.imageSmoothingQuality = "high";
  for (const { picture, from, hasValues } of layers) {
    const start = { x: origin.x + cornerOf(picture).x * view.zoom, y: origin.y + cornerOf(picture).y * view.zoom };
    pen.save();
    pen.beginPath();
    pen.rect(from * width, 0, width, height);
    pen.clip();
    pen.clearRect(0, 0, width, height);
    pen.drawImage(picture, start.x, start.y, picture.width * view.zoom, picture.height * view.zoom);
    if (hasValues && view.zoom >= VALUES_FROM_ZOOM) paintValues(pen, picture, start, view.zoom);
    pen.restore();
  }
  for (const region of regions) paintOutline(pen, region, origin, view.zoom);
}

function paintValues(pen, picture, origin, zoom) {
  const left = Math.max(0, Math.floor(-origin.x / zoom));
  const top = Math.max(0, Math.floor(-origin.y / zoom));
  const columns = Math.min(picture.width - left, Math.ceil(pen.canvas.clientWidth / zoom) + 1);
  const rows = Math.min(picture.height - top, Math.ceil(pen.canvas.clientHeight / zoom) + 1);
  if (columns <= 0 || rows <= 0) return;
  const { data } = picture.getContext("2d").getImageData(left, top, columns, rows);
  const line = Math.min(zoom / 4, 15);
  Object.assign(pen, { font: `${line}px monospace`, textAlign: "center", textBaseline: "middle" });
  pen.strokeStyle = "#8886";
  for (let index = 0; index < columns * rows; index++) {
    const x = origin.x + (left + (index % columns)) * zoom;
    const y = origin.y + (top + Math.floor(index / columns)) * zoom;
    const channels = data.subarray(index * 4, index * 4 + 3);
    pen.fillStyle = 0.3 * channels[0] + 0.59 * channels[1] + 0.11 * channels[2] > 128 ? "#000" : "#fff";
    pen.strokeRect(x, y, zoom, zoom);
    channels.forEach((value, channel) => pen.fillText(value, x + zoom / 2, y + zoom / 2 + (channel - 1) * line));
  }
}

// Just outside the region, so that it hides none of its pixels, and on a dark edge that shows on any picture.
function paintOutline(pen, { name, x, y, width, height }, origin, zoom) {
  const box = [origin.x + x * zoom - 2, origin.y + y * zoom - 2, width * zoom + 4, height * zoom + 4];
  pen.setLineDash([]);
  Object.assign(pen, { strokeStyle: "#000b", lineWidth: 4 }).strokeRect(...box);
  pen.setLineDash(OUTLINES[name].dashes);
  Object.assign(pen, { strokeStyle: OUTLINES[name].colour, lineWidth: 2 }).strokeRect(...box);
}
