// The screens, and the bar. Every action is a button there, and has a key.

export const $ = (id) => document.getElementById(id);
export const main = document.querySelector("main");

export function element(tag, ...parts) {
  const made = document.createElement(tag);
  made.append(...parts);
  return made;
}

export function show(screen, step = screen, prompt = "") {
  if ($(screen).hidden) {
    for (const section of main.children) section.hidden = section.id !== screen;
    main.scrollTo(0, 0);
    main.focus(); // so that keys can scroll it
  }
  $("prompt").textContent = prompt;
  document.body.dataset.step = step;
}

// A key by its meaning, or by its place for layouts whose digits need Shift or whose letters are not Latin.
function isKey(event, key) {
  if (/^[a-z]$/i.test(event.key)) return event.key.toUpperCase() === key;
  return event.key === key || event.code.replace(/^(Digit|Key)/, "") === key;
}

// An action is { name, label, key }, and perhaps `disabled` or `pressed`. Gives the name of the first that is taken.
// `listen` may add other ways to end the wait.
export function offer(actions, listen = () => {}) {
  const listening = new AbortController();
  return new Promise((resolve) => {
    const take = (name, event, value) => {
      event.preventDefault();
      listening.abort();
      resolve({ name, time: event.timeStamp, value });
    };
    const buttons = actions.map(({ name, label, key, disabled, pressed }) => {
      const button = Object.assign(element("button", label, element("kbd", key)), { name, disabled: !!disabled });
      if (pressed !== undefined) button.setAttribute("aria-pressed", pressed);
      button.addEventListener("click", (event) => take(name, event), { signal: listening.signal });
      return button;
    });
    $("buttons").replaceChildren(...buttons);
    const onKey = (event) => {
      if (event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
      if (event.target.matches("button") && ["Enter", " "].includes(event.key)) return; // these press that button
      const action = actions.find(({ key, disabled }) => !disabled && isKey(event, key));
      if (action) take(action.name, event);
    };
    addEventListener("keydown", onKey, { signal: listening.signal });
    listen(take, { signal: listening.signal });
  });
}
