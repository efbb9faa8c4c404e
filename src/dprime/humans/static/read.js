// The server holds the reader's place. This page shows the trial that it is told to, and waits until each answer is saved.

const $ = (id) => document.getElementById(id);
const key = (text) => Object.assign(document.createElement("kbd"), { textContent: text });
const element = (tag, ...parts) => {
  const made = document.createElement(tag);
  made.append(...parts);
  return made;
};

class Refusal extends Error {}

function trouble(text) {
  $("trouble").textContent = text;
  $("trouble").hidden = !text;
}

// Tries until the server answers. That is safe, because an answer sent twice is saved once.
async function ask(path, { body, as = "json" } = {}) {
  const post = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  for (;;) {
    let cause = "The server does not answer. Start 'dprime read' again.";
    try {
      const response = await fetch(path, body ? post : {});
      const content = await response[response.ok ? as : "json"]();
      if (response.ok) {
        trouble("");
        return content;
      }
      if (response.status < 500) throw new Refusal(content.error);
      cause = content.error;
    } catch (error) {
      if (error instanceof Refusal) throw error;
    }
    trouble(`${cause} Nothing is lost, and this page will go on by itself.`);
    await new Promise((resolve) => setTimeout(resolve, 500));
  }
}

const study = await ask("/study");
const forced = study.method === "2afc";
const address = (path, query) => `${path}?${new URLSearchParams({ study: study.study, ...query })}`;

function show(screen, step = screen) {
  for (const section of document.querySelectorAll("section")) section.hidden = section.id !== screen;
  document.body.dataset.step = step;
}

// The first of `keys` that is pressed, or with `canvas`, a click on it. No step takes the keys of the step before,
// so a key that is held or pressed twice answers nothing more.
function input(keys, canvas) {
  const listening = new AbortController();
  return new Promise((resolve) => {
    const take = (event, value) => {
      event.preventDefault();
      listening.abort();
      resolve({ value, time: event.timeStamp });
    };
    const onKey = (event) => {
      if (event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
      // By its place too, for layouts whose digits need Shift or whose letters are not Latin.
      const names = [event.key.toLowerCase()];
      if (!/^[a-z]$/.test(names[0])) names.push(event.code.replace(/^(Digit|Key)/, "").toLowerCase());
      const name = names.find((each) => keys.includes(each));
      if (name) take(event, name);
    };
    const onClick = (event) => {
      const box = canvas.getBoundingClientRect();
      const shares = [(event.clientY - box.top) / box.height, (event.clientX - box.left) / box.width];
      take(event, study.shape.map((size, axis) => Math.max(0, Math.min(size - 1, Math.floor(shares[axis] * size)))));
    };
    addEventListener("keydown", onKey, { signal: listening.signal });
    canvas?.addEventListener("pointerdown", onClick, { signal: listening.signal });
  });
}

// Sizes are in the display's own pixels, whatever the system's scaling and the browser's zoom.
function fit() {
  for (const canvas of document.querySelectorAll("canvas")) {
    canvas.style.width = `${canvas.width / devicePixelRatio}px`;
    canvas.style.height = `${canvas.height / devicePixelRatio}px`;
  }
  $("ruler").style.width = `${study.ruler / devicePixelRatio}px`;
  $("fit").textContent = inView() ? "" : "Scroll to see it all, or press F11";
}

function inView() {
  const page = document.documentElement;
  return page.scrollWidth <= page.clientWidth && page.scrollHeight <= page.clientHeight + 1;
}

async function picture(path) {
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

function circle(canvas, [row, column], radius, colour) {
  const context = canvas.getContext("2d");
  Object.assign(context, { strokeStyle: colour, lineWidth: 1.5 * devicePixelRatio });
  context.beginPath();
  context.arc((column + 0.5) * study.zoom, (row + 0.5) * study.zoom, radius * study.zoom + 8, 0, 2 * Math.PI);
  context.stroke();
}

async function signIn() {
  const form = document.querySelector("form");
  const last = JSON.parse(localStorage.getItem("display") ?? "{}");
  for (const name of ["display", "ruler_mm"]) form.elements[name].value = last[name] ?? "";
  $("readers").replaceChildren(...study.readers.map((name) => new Option(name)));
  $("known").textContent = study.readers.length ? `Under way: ${study.readers.join(", ")}.` : "";
  form.oninput = () => {
    const pixel = (study.zoom * form.elements.ruler_mm.value) / study.ruler;
    const distance = (study.pixels_per_degree * pixel) / Math.tan(Math.PI / 180) / 10;
    $("distance").textContent = distance
      ? `At ${distance.toFixed(0)} cm you see ${study.pixels_per_degree} pixels a degree, as the model observers assume.`
      : "";
  };
  form.oninput();
  show("sign-in");
  form.elements.reader.focus();
  for (;;) {
    await new Promise((resolve) => (form.onsubmit = (event) => resolve(event.preventDefault())));
    const given = Object.fromEntries(new FormData(form));
    const measured = { screen: [screen.width, screen.height], pixel_ratio: devicePixelRatio };
    try {
      const state = await ask("/sitting", { body: { study: study.study, ...given, ...measured } });
      localStorage.setItem("display", JSON.stringify({ display: given.display, ruler_mm: given.ruler_mm }));
      sessionStorage.setItem(study.study, state.reader);
      return state;
    } catch (error) {
      trouble(error.message);
    }
  }
}

const question = forced ? `Which image holds ${study.classes[1]}?` : study.question;
const choices = () => (forced ? [key("F"), " left", " ", key("J"), " right"] : [key("Y"), " yes", " ", key("N"), " no"]);
const ratings = () => study.confidence.flatMap((word, index) => [" ", key(index + 1), ` ${word.toLowerCase()}`]);

async function instruct() {
  $("question").textContent = question;
  const [absent, present] = study.classes;
  const first = forced
    ? `One of two images holds ${present}, and the other ${absent}. Answer: `
    : `Half of the images hold ${present}, and half ${absent}. Answer: `;
  const steps = [
    [first, ...choices()],
    ...(study.localise ? [[`${forced ? "Then" : "After a yes,"} click its very centre. It may lie anywhere.`]] : []),
    ["Say how sure you are: ", ...ratings(), ". Until then, ", key("Backspace"), " takes the answer back."],
  ];
  $("steps").replaceChildren(...steps.map((parts) => element("li", ...parts)));
  $("plan").textContent =
    (study.practice ? "Practice comes first, with feedback. Then there " : "There ") +
    (study.sessions > 1 ? `are ${study.sessions} sessions of ${study.trials} trials` : `are ${study.trials} trials`) +
    ", without feedback.";
  const figures = study.examples.map(async (example, number) => {
    const canvas = await picture(`/example/${number}`);
    if (example.location) circle(canvas, example.location, example.tolerance, "#56e0ff");
    return element("figure", canvas, element("figcaption", example.caption));
  });
  $("examples").replaceChildren(...(await Promise.all(figures)));
  show("instructions");
  fit();
  await input(["enter"]);
}

const sessionName = ({ session }) =>
  session ? (study.sessions > 1 ? `Session ${session} of ${study.sessions}` : "Scored trials") : "Practice";
const sessionSize = ({ session }) => (session ? study.trials : study.practice);

async function pause(state) {
  $("pause-title").textContent = sessionName(state);
  $("pause-text").textContent =
    `Reader ${state.reader}: ${state.done} of ${sessionSize(state)} trials done. ` +
    (state.session ? "These answers count, and get no feedback. " : "These answers do not count. ") +
    (state.session > 1 && !state.done ? "Take the break that was agreed before you go on." : "");
  for (show("pause"); (await input([" ", "i"])).value === "i"; show("pause")) await instruct();
}

function prompt(step, ...parts) {
  $("prompt").replaceChildren(...parts);
  show("trial", step);
}

async function respond(canvases, shownAt) {
  for (;;) {
    prompt("choice", question, " ", ...choices());
    const keys = forced ? ["f", "j"] : ["n", "y"];
    const chosen = await input(keys);
    const answer = { choice: keys.indexOf(chosen.value), seconds: Math.max(0, chosen.time - shownAt) / 1000, click: null };
    const canvas = canvases[forced ? answer.choice : 0];
    const said = (forced ? ["Left.", "Right."] : ["No.", "Yes."])[answer.choice];
    canvas.classList.toggle("chosen", forced);
    if (study.localise && (forced || answer.choice)) {
      prompt("click", `${said} Click its centre.`);
      answer.click = (await input(["backspace"], canvas)).value;
    }
    if (answer.click !== "backspace") {
      if (answer.click) circle(canvas, answer.click, 0, "#ffd24a");
      prompt("confidence", `${said} How sure?`, ...ratings());
      const { value } = await input(["backspace", ...study.confidence.map((_, index) => `${index + 1}`)]);
      if (value !== "backspace") return { ...answer, confidence: Number(value), in_view: inView() };
    }
    canvas.classList.remove("chosen");
    canvas.redraw();
  }
}

async function giveFeedback(canvases, { truth, correct, found, side, location, tolerance }) {
  if (location) circle(canvases[side], location, tolerance, "#56e0ff");
  const held = forced
    ? `The ${["left", "right"][side]} image holds ${study.classes[1]}`
    : `It holds ${study.classes[truth]}`;
  const missed = correct && found === false ? ", but your click missed it" : "";
  const verdict = `${correct ? "Correct" : "Incorrect"}. ${held}${location ? " (blue circle)" : ""}${missed}. `;
  prompt("feedback", verdict, key("Enter"), " next");
  await input(["enter"]);
}

const pictures = (reader, trial) =>
  Promise.all((forced ? [0, 1] : [0]).map((side) => picture(address("/image", { reader, trial, side }))));
let ahead; // the next trial's images, made ready unseen

async function runTrial(state) {
  const { reader, trial } = state;
  const canvases = (ahead?.trial === trial && (await ahead.canvases)) || (await pictures(reader, trial));
  $("stage").replaceChildren(...canvases);
  $("progress").textContent = `${sessionName(state)}: ${state.done + 1} of ${sessionSize(state)}`;
  prompt("drawing");
  scrollTo(0, 0);
  fit();
  await new Promise(requestAnimationFrame);
  document.body.dataset.trial = trial;
  const answering = respond(canvases, performance.now());
  if (trial + 1 < study.practice + study.sessions * study.trials) {
    const drawn = new Promise((resolve) => setTimeout(resolve, 50));
    ahead = { trial: trial + 1, canvases: drawn.then(() => pictures(reader, trial + 1)).catch(() => null) };
  }
  const answer = await answering;
  prompt("saving");
  // An image left up while the server is away would be looked at for longer than its time says.
  if (state.session) $("stage").replaceChildren();
  const next = await ask("/answer", { body: { study: study.study, reader, trial, ...answer } });
  if (next.feedback) await giveFeedback(canvases, next.feedback);
  $("stage").replaceChildren();
  for (const canvas of canvases) canvas.release();
  return next;
}

addEventListener("resize", fit);
for (const link of document.querySelectorAll(".leave")) link.onclick = () => sessionStorage.removeItem(study.study);
fit();
try {
  const reader = sessionStorage.getItem(study.study);
  let state = reader && (await ask(address("/state", { reader })).catch(() => null));
  if (!state) {
    state = await signIn();
    if (!state.finished) await instruct();
  }
  for (let session; !state.finished; state = await runTrial(state)) {
    if (state.session !== session) await pause(state);
    session = state.session;
  }
  sessionStorage.removeItem(study.study);
  show("finished");
} catch (error) {
  trouble(error.message);
}
