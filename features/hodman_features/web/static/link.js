// The connection to the bot: its state as it changes, and requests to it.

import { toast } from "./dom.js";

const RETRY_MS = 1000;
// The bot sends something every five seconds.
const SILENCE_MS = 15000;
const SOON_MS = 3000;

/** The parts that the bot sends, with `link` (connecting, open, lost or refused) and `view`. */
export const state = { link: "connecting" };

const watchers = [];
let source, timer;

/** Calls `react` whenever one of these parts has changed, once the bot has been heard from. */
export function watch(names, react) {
  watchers.push({ names, react });
}

export function update(parts) {
  Object.assign(state, parts);
  for (const { names, react } of watchers) {
    const isReady = state.bot || names.includes("link");
    if (isReady && names.some((name) => name in parts)) react();
  }
}

export function connect() {
  hangUp();
  // A browser has six connections for all the tabs of a site, and a tab that nobody sees needs none.
  if (document.hidden) return;
  source = new EventSource("/api/events");
  timer = setTimeout(lose, SILENCE_MS);
  source.onerror = lose;
  source.onmessage = ({ data }) => {
    clearTimeout(timer);
    timer = setTimeout(lose, SILENCE_MS);
    update({ ...JSON.parse(data), ...(state.link !== "open" && { link: "open" }) });
  };
}

function hangUp() {
  source?.close();
  clearTimeout(timer);
}

async function lose() {
  hangUp();
  if (state.link !== "refused") update({ link: "lost" });
  const answer = await fetch("/icon.svg", { signal: AbortSignal.timeout(SILENCE_MS) }).catch(() => null);
  if (answer?.status === 403) update({ link: "refused" });
  clearTimeout(timer);
  timer = setTimeout(connect, RETRY_MS);
}

document.addEventListener("visibilitychange", connect);

export const address = (path, query) => `/api/${path}${query ? `?${new URLSearchParams(query)}` : ""}`;

/** Throws an Error whose message is fit to show. */
export async function ask(path, query, options) {
  const answer = await fetch(address(path, query), options).catch(() => {
    throw new Error("I can't reach hodman.");
  });
  if (!answer.ok) throw new Error(await answer.text());
  return answer;
}

export const askFor = async (path, query) => (await ask(path, query)).json();

export const post = async (path, body) => (await ask(path, null, { method: "POST", body: JSON.stringify(body) })).json();

/** Runs a chat command, and gives whether it went through. With `quiet`, only a refusal is shown. */
export async function command(line, { quiet = false, ...more } = {}) {
  try {
    const { lines, wentThrough, hasAsked } = await post("command", { line, ...more });
    const isRefused = wentThrough === false;
    if (lines.length && !hasAsked && (isRefused || !quiet)) toast(lines.join(" "), isRefused ? "bad" : "");
    return !isRefused;
  } catch (error) {
    toast(error.message, "bad");
    return false;
  }
}

/** While `view` shows, calls `load` at once when `now()` has changed, and now and then when `soon()` has. */
export function keepFresh(view, { now, soon = () => "", load }) {
  let loaded = [], loadedAt = 0, isLoading = false;

  async function look() {
    if (isLoading || state.link !== "open" || state.view !== view || document.hidden) return;
    const keys = [JSON.stringify([state.run, now()]), JSON.stringify(soon())];
    const isNew = keys[0] !== loaded[0];
    if (!isNew && (keys[1] === loaded[1] || performance.now() - loadedAt < SOON_MS)) return;
    [isLoading, loaded] = [true, keys];
    try {
      await load(isNew);
    } catch {
      // It is tried again soon. The banner says what is wrong.
      loaded = [keys[0]];
    }
    [isLoading, loadedAt] = [false, performance.now()];
    look();
  }

  watch(["link", "view", "selection", "map", "jobs", "options"], look);
  setInterval(look, 500);
  return look;
}

/** The old picture stays until the new one is there. */
export async function loadPicture(node, query) {
  const picture = new Image();
  picture.src = address("picture", { ...query, at: Date.now() });
  const isDrawn = await picture.decode().then(() => true, () => false);
  if (isDrawn) document.getElementById(node.id).replaceWith(Object.assign(picture, { id: node.id, alt: node.alt }));
  else document.getElementById(node.id).hidden = true;
}
