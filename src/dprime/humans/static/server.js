// Talking to the server.

export class Refusal extends Error {}

const SLOW = 3000; // milliseconds, after which the reader is told
const HUNG = 20000; // after which the request is made again
const WAITING = "Nothing is lost, and this page will go on by itself.";

export function trouble(text) {
  const banner = document.getElementById("trouble");
  banner.textContent = text;
  banner.hidden = !text;
}

// Tries until the server answers. That is safe, because an answer sent twice is saved once.
export async function ask(path, { body, as = "json" } = {}) {
  const post = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  for (;;) {
    let cause = "The server does not answer. Start 'dprime read' again.";
    const slow = setTimeout(() => trouble(`The server does not answer yet. ${WAITING}`), SLOW);
    try {
      const response = await fetch(path, { ...(body ? post : {}), signal: AbortSignal.timeout(HUNG) });
      const content = await response[response.ok ? as : "json"]();
      if (response.status < 500) trouble("");
      if (response.ok) return content;
      if (response.status < 500) throw new Refusal(content.error);
      cause = content.error;
    } catch (error) {
      if (error instanceof Refusal) throw error;
    } finally {
      clearTimeout(slow);
    }
    trouble(`${cause} ${WAITING}`);
    await new Promise((resolve) => setTimeout(resolve, 500));
  }
}

export const study = await ask("/study");
export const forced = study.method === "2afc";
export const address = (path, query) => `${path}?${new URLSearchParams({ study: study.study, ...query })}`;
export const send = (path, body) => ask(path, { body: { study: study.study, ...body } });
