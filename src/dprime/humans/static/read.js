// The server holds the reader's place. This page shows the trial that it is told to, and waits until each answer is saved.

import { $, element, main, offer, show } from "./controls.js";
import { circle, fit, picture } from "./pictures.js";
import { Refusal, address, ask, forced, send, study, trouble } from "./server.js";
import { signIn } from "./sign-in.js";
import { giveFeedback, question, respond, wait } from "./trial.js";

async function instruct() {
  $("question").textContent = question;
  const [absent, present] = study.classes;
  const steps = [
    forced
      ? `One of two images holds ${present}, and the other ${absent}. Choose left (F) or right (J).`
      : `Half of the images hold ${present}, and half ${absent}. Answer yes (Y) or no (N).`,
    study.localise &&
      `${forced ? "Then" : "After a yes,"} click or tap its very centre. It may lie anywhere. Another click moves ` +
        "your mark, and so do the arrow keys, in small steps with Shift.",
    `Say how sure you are, from ${study.confidence[0].toLowerCase()} (1) to ` +
      `${study.confidence.at(-1).toLowerCase()} (${study.confidence.length}). Until then, you can change your answer.`,
  ];
  $("steps").replaceChildren(...steps.filter(Boolean).map((text) => element("li", text)));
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
  if (main.scrollHeight > main.clientHeight) $("prompt").textContent = "Scroll down to see all the examples.";
  await offer([{ name: "continue", label: "Continue", key: "Enter" }]);
}

const sessionName = ({ session }) =>
  session ? (study.sessions > 1 ? `Session ${session} of ${study.sessions}` : "Scored trials") : "Practice";
const sessionSize = ({ session }) => (session ? study.trials : study.practice);
const SIGN_OUT = { name: "sign-out", label: "Sign out", key: "O" };

function signOut() {
  sessionStorage.removeItem(study.study);
  location.reload();
  return new Promise(() => {}); // nothing more happens on this page
}

async function pause(state) {
  $("pause-title").textContent = sessionName(state);
  $("notice").textContent = state.notice ?? "";
  $("pause-text").textContent =
    `You have done ${state.done} of ${sessionSize(state)} trials. ` +
    (state.session ? "These answers count, and get no feedback. " : "These answers do not count. ") +
    (state.session > 1 && !state.done ? "Take the break that was agreed before you go on." : "");
  delete state.notice;
  for (;;) {
    show("pause");
    fit();
    const { name } = await offer([
      { name: "start", label: "Show the trial", key: "Space" },
      { name: "instructions", label: "Instructions", key: "I" },
      SIGN_OUT,
    ]);
    if (name === "start") break;
    await (name === "instructions" ? instruct() : signOut());
  }
}

const pictures = (reader, trial) =>
  Promise.all((forced ? [0, 1] : [0]).map((side) => picture(address("/image", { reader, trial, side }))));
let ahead; // the next trial's images, made ready unseen

async function runTrial(state) {
  const { reader, trial } = state;
  const canvases = (ahead?.trial === trial && (await ahead.canvases)) || (await pictures(reader, trial));
  $("stage").replaceChildren(...canvases);
  $("progress").textContent = `${sessionName(state)}: ${state.done + 1} of ${sessionSize(state)}`;
  const answering = respond(canvases, () => pause(state).then(() => requestAnimationFrame(fit)));
  main.scrollTo(0, 0);
  fit();
  requestAnimationFrame(() => (document.body.dataset.trial = trial));
  if (trial + 1 < study.practice + study.sessions * study.trials) {
    const drawn = new Promise((resolve) => setTimeout(resolve, 50));
    ahead = { trial: trial + 1, canvases: drawn.then(() => pictures(reader, trial + 1)).catch(() => null) };
  }
  const answer = await answering;
  wait("saving");
  // An image left up while the server is away would be looked at for longer than its time says.
  if (state.session) $("stage").replaceChildren();
  const next = await send("/answer", { reader, trial, ...answer });
  if (next.feedback) await giveFeedback(canvases, answer.choice, next.feedback);
  $("stage").replaceChildren();
  for (const canvas of canvases) canvas.release();
  return next;
}

const stateOf = (reader) => ask(address("/state", { reader }));

async function read() {
  const reader = sessionStorage.getItem(study.study);
  let state = reader && (await stateOf(reader).catch(() => null));
  const isSignedIn = !!state;
  state ||= await signIn();
  sessionStorage.setItem(study.study, state.reader);
  $("who").textContent = `Reader ${state.reader}`;
  if (!isSignedIn) await instruct();
  for (let session; !state.finished; ) {
    if (state.session !== session || state.notice) await pause(state);
    session = state.session;
    state = await runTrial(state).catch(async (error) => {
      if (!(error instanceof Refusal)) throw error;
      return { ...(await stateOf(state.reader)), notice: error.message };
    });
  }
  $("progress").textContent = "";
  show("finished", "finished", state.notice);
  await offer([SIGN_OUT]).then(signOut);
}

addEventListener("resize", fit);
read().catch((error) => trouble(error.message));
