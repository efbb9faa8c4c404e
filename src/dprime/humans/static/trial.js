// One trial: a choice, in search a mark, and a rating. All can be changed until the rating.

import { offer, show } from "./controls.js";
import { circle, inView, placeOf, reveal } from "./pictures.js";
import { forced, study } from "./server.js";

export const question = forced ? `Which image holds ${study.classes[1]}?` : study.question;
const CHOICES = forced
  ? [{ name: "left", label: "Left", key: "F" }, { name: "right", label: "Right", key: "J" }]
  : [{ name: "no", label: "No", key: "N" }, { name: "yes", label: "Yes", key: "Y" }];
const SAID = forced
  ? ["You chose the left-hand image.", "You chose the right-hand image."]
  : ["You said no.", "You said yes."];
const RATINGS = study.confidence.map((label, index) => ({ name: `rate-${index + 1}`, label, key: `${index + 1}` }));
const ARROWS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };
const STRIDE = 8; // pixels that an arrow key moves the mark. With Shift it is one

// The same buttons stand in the same places at every step, so a double click meets a disabled one.
function actions({ choice, canRate = false, last }) {
  return [
    ...CHOICES.map((each, index) => ({ ...each, pressed: index === choice, disabled: !!last })),
    ...RATINGS.map((each) => ({ ...each, disabled: !canRate })),
    last ?? { name: "undo", label: "Undo", key: "Backspace", disabled: choice === undefined },
    { name: "pause", label: "Pause", key: "P", disabled: !!last },
  ];
}

// Only a click of the main button, or a tap, sets the mark. A swipe and a right click give no such event.
function listenForMarks(canvas, mark, take, options) {
  let lifted; // which, unlike the click, knows fractions of a pixel
  canvas.addEventListener("pointerup", (event) => (lifted = event), options);
  canvas.addEventListener("click", (event) => take("mark", event, placeOf(canvas, lifted ?? event)), options);
  const onKey = (event) => {
    const steps = ARROWS[event.key]?.map((step) => step * (event.shiftKey ? 1 : STRIDE));
    if (steps) take("mark", event, study.shape.map((size, axis) => (mark ? mark[axis] + steps[axis] : size >> 1)));
  };
  addEventListener("keydown", onKey, options);
}

// `pause` shows another screen for as long as the reader likes. The clock stops for that.
export async function respond(canvases, pause) {
  let [answer, start] = [{}, performance.now()];
  requestAnimationFrame(() => (start = performance.now())); // as the image is drawn
  for (;;) {
    const isChosen = answer.choice !== undefined;
    const canvas = isChosen && canvases[forced ? answer.choice : 0];
    const needsMark = isChosen && study.localise && (forced || answer.choice === 1);
    const canRate = isChosen && (!needsMark || !!answer.click);
    for (const each of canvases) {
      each.classList.toggle("chosen", forced && each === canvas);
      each.classList.toggle("markable", needsMark && each === canvas);
      if (study.localise) each.redraw();
    }
    if (answer.click) circle(canvas, answer.click, 0, "#ffd24a");
    if (canRate) show("stage", "confidence", `${SAID[answer.choice]} How sure are you?`);
    else if (isChosen) show("stage", "click", `${SAID[answer.choice]} Click its centre, or use the arrow keys.`);
    else show("stage", "choice", question);

    const { name, time, value } = await offer(actions({ choice: answer.choice, canRate }), (take, options) => {
      if (needsMark) listenForMarks(canvas, answer.click, take, options);
      document.addEventListener("visibilitychange", (event) => take("pause", event), options);
    });
    const choice = CHOICES.findIndex((each) => each.name === name);
    if (name.startsWith("rate-")) return { ...answer, confidence: Number(name.slice(5)) };
    if (name === "undo") answer = {};
    if (name === "mark") {
      answer.click = value.map((at, axis) => Math.max(0, Math.min(study.shape[axis] - 1, at)));
      reveal(canvas, answer.click);
    }
    if (name === "pause") {
      await pause();
      start += performance.now() - time;
    }
    if (choice >= 0 && choice !== answer.choice) {
      answer = { choice, click: null, seconds: Math.max(0, time - start) / 1000, in_view: inView() };
    }
  }
}

export function wait(step) {
  show("stage", step);
  for (const button of document.querySelectorAll("#buttons button")) button.disabled = true;
}

export async function giveFeedback(canvases, choice, { truth, correct, found, side, location, tolerance }) {
  if (location) circle(canvases[side], location, tolerance, "#56e0ff");
  const held = forced
    ? `The ${["left", "right"][side]}-hand image holds ${study.classes[1]}`
    : `It holds ${study.classes[truth]}`;
  const missed = correct && found === false ? ", but your mark missed it" : "";
  show("stage", "feedback", `${correct ? "Correct" : "Incorrect"}. ${held}${location ? " (blue circle)" : ""}${missed}.`);
  await offer(actions({ choice, last: { name: "next", label: "Next trial", key: "Enter" } }));
}
