// Images on the display's own pixels, whatever the system's scaling and the browser's zoom.

import { $, element, main } from "./controls.js";
import { ask, study } from "./server.js";

export const inView = () => main.scrollWidth <= main.clientWidth && main.scrollHeight <= main.clientHeight + 1;

export function fit() {
  for (const canvas of document.querySelectorAll("canvas")) {
    canvas.style.width = `${canvas.width / devicePixelRatio}px`;
    canvas.style.height = `${canvas.height / devicePixelRatio}px`;
  }
  $("ruler").style.width = `${study.ruler / devicePixelRatio}px`;
  $("fit").textContent = $("stage").hidden || inView() ? "" : "Scroll to see it all";
}

export async function picture(path) {
  const bitmap = await createImageBitmap(await ask(path, { as: "blob" }), { colorSpaceConversion: "none" });
  const canvas = element("canvas");
  [canvas.width, canvas.height] = [bitmap.width * study.zoom, bitmap.height * study.zoom];
  canvas.redraw = () => {
    const context = canvas.getContext("2d", { alpha: false });
    context.imageSmoothingEnabled = false;
    context.drawImage(bitmap, 0, 0, canvas.width, canvas.height);
  };
  canvas.release = () => bitmap.close();
  canvas.redraw();
  return canvas;
}

export function circle(canvas, [row, column], radius, colour) {
  const context = canvas.getContext("2d");
  Object.assign(context, { strokeStyle: colour, lineWidth: 1.5 * devicePixelRatio });
  context.beginPath();
  context.arc((column + 0.5) * study.zoom, (row + 0.5) * study.zoom, radius * study.zoom + 8, 0, 2 * Math.PI);
  context.stroke();
}

// The row and the column of an image's pixel under a pointer.
export function placeOf(canvas, { clientX, clientY }) {
  const box = canvas.getBoundingClientRect();
  const shares = [(clientY - box.top) / box.height, (clientX - box.left) / box.width];
  return study.shape.map((size, axis) => Math.floor(shares[axis] * size));
}

// Scrolls as little as it takes to show that pixel.
export function reveal(canvas, [row, column]) {
  const [box, view] = [canvas, main].map((each) => each.getBoundingClientRect());
  const past = (at, start, length) => at - Math.max(start + 20, Math.min(start + length - 20, at));
  main.scrollBy(
    past(box.left + (column * box.width) / study.shape[1], view.left, main.clientWidth),
    past(box.top + (row * box.height) / study.shape[0], view.top, main.clientHeight),
  );
}
