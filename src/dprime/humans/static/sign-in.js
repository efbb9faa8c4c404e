// Who is reading, and on what display.

import { $, element, offer, show } from "./controls.js";
import { fit } from "./pictures.js";
import { Refusal, send, study, trouble } from "./server.js";

const form = $("form");
const { reader, display, ruler_mm, distance_cm } = form.elements;

function prepare() {
  const last = JSON.parse(localStorage.getItem("display") ?? "{}");
  for (const field of [display, ruler_mm]) field.value = last[field.name] ?? "";
  for (const field of [ruler_mm, distance_cm]) [field.min, field.max] = study.limits[field.name];
  const pick = (code, label) => Object.assign(element("button", label), { type: "button", onclick: () => (reader.value = code) });
  $("codes").replaceChildren(
    ...study.readers.map((code) => pick(code, `${code} (under way)`)),
    pick(study.free_code, `${study.free_code} (new)`),
  );
  form.oninput = () => {
    const pixel = (study.zoom * ruler_mm.value) / study.ruler;
    const distance = (study.pixels_per_degree * pixel) / Math.tan(Math.PI / 180) / 10;
    $("distance").textContent = distance
      ? `At ${distance.toFixed(0)} cm you see ${study.pixels_per_degree} pixels a degree, as the model observers assume.`
      : "";
  };
  form.oninput();
}

// Nobody is enrolled, and nobody answers under another's code, without being told which it is.
async function confirm({ code, status, answered, trials }) {
  const [title, text, label] = {
    new: [`${code} is a new code`, "Nobody has read under it. If you have read before, use that code.", "Start as a new reader"],
    "under way": [`${code} is under way`, `It has done ${answered} of ${trials} trials. Is that you?`, `Go on as ${code}`],
    finished: [`${code} has finished`, "Every trial is answered under this code. If you are new, choose another."],
  }[status];
  $("confirm-title").textContent = title;
  $("confirm-text").textContent = text;
  show("confirm");
  const accept = label ? [{ name: "accept", label, key: "Y" }] : [];
  return (await offer([...accept, { name: "back", label: "Use another code", key: "N" }])).name === "accept";
}

export async function signIn() {
  prepare();
  for (;;) {
    const isNew = $("sign-in").hidden;
    show("sign-in");
    fit();
    if (isNew) reader.focus();
    await offer([{ name: "continue", label: "Continue", key: "Enter" }]);
    if (!form.reportValidity()) continue;
    try {
      const found = await send("/code", { reader: reader.value });
      if (!(await confirm(found))) continue;
      const state = await send("/sitting", {
        reader: found.code,
        display: display.value.trim() || "Not stated",
        ruler_mm: ruler_mm.value,
        distance_cm: distance_cm.value,
        screen: [screen.width, screen.height],
        pixel_ratio: devicePixelRatio,
      });
      localStorage.setItem("display", JSON.stringify({ display: display.value, ruler_mm: ruler_mm.value }));
      return state;
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      trouble(error.message);
    }
  }
}
