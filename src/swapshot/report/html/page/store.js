// The report's data: the entries in this page, and the files that store.py writes beside it.

const report = JSON.parse(byId("data").textContent);
const awaited = new Map();

// Every script in files/ calls this.
function deliver(key, value) {
  awaited.get(key)?.resolve(value);
  awaited.delete(key);
}

// Nothing is kept, so that paging through large pictures does not fill the memory.
function load(key) {
  if (!awaited.has(key)) {
    const request = {};
    request.promise = new Promise((resolve, reject) => Object.assign(request, { resolve, reject }));
    awaited.set(key, request);
    const script = tag("script", { src: `files/${key}.js` });
    script.onload = script.onerror = () => {
      script.remove();
      if (awaited.get(key) !== request) return;
      awaited.delete(key);
      request.reject(new Error(`files/${key}.js is missing. Reload the page, or copy the report with its files/ folder.`));
    };
    document.head.append(script);
  }
  return awaited.get(key).promise;
}

// A canvas that holds the file's own values, untouched by any colour profile.
async function loadPicture(key) {
  const binary = atob(await load(key));
  const bytes = new Uint8Array(binary.length);
  for (let index = 0; index < binary.length; index++) bytes[index] = binary.charCodeAt(index);
  const bitmap = await createImageBitmap(new Blob([bytes]), { colorSpaceConversion: "none" });
  const canvas = tag("canvas", { width: bitmap.width, height: bitmap.height });
  canvas.getContext("2d", { willReadFrequently: true }).drawImage(bitmap, 0, 0);
  bitmap.close();
  return canvas;
}

// A page that was opened from a file may not fetch, but it is told whether a preload worked.
async function exists(path) {
  if (location.protocol !== "file:") {
    const response = await fetch(path, { method: "HEAD" }).catch(() => null);
    return response?.status !== 404;
  }
  const probe = tag("link", { rel: "preload", as: "script", href: path });
  const event = await new Promise((resolve) => {
    probe.onload = probe.onerror = resolve;
    document.head.append(probe);
  });
  probe.remove();
  return event.type === "load";
}
