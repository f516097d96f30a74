// Strings only ever become text nodes here. The content policy forbids any other way in.

export const byId = (id) => document.getElementById(id);

export function make(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.filter(Boolean));
  return node;
}

export function icon(name) {
  const [svg, use] = ["svg", "use"].map((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag));
  use.setAttribute("href", `#i-${name}`);
  svg.append(use);
  return svg;
}

/** The keyboard's place is kept, if one of the new children has the id of the element that had it. */
export function fill(parent, ...children) {
  const focused = parent.contains(document.activeElement) && document.activeElement.id;
  parent.replaceChildren(...children.filter(Boolean));
  if (focused) byId(focused)?.focus({ preventScroll: true });
}

/** Hidden when there is nothing to say. */
export function say(node, text) {
  if (node.textContent !== (text || "")) node.textContent = text || "";
  node.hidden = !text;
}

export const badge = (tone, text) => make("span", { className: `badge ${tone}` }, text);

export const fact = (name, ...value) => make("div", {}, make("dt", {}, name), make("dd", {}, ...value));

export const linkButton = (view, text) => make("a", { className: "button primary", href: `#${view}` }, text);

export function showEmpty(node, title, text, action) {
  fill(node, make("h2", {}, title), make("p", {}, text), action);
  node.hidden = false;
}

export function toast(text, tone = "") {
  const toasts = byId("toasts");
  const node = make("p", { className: tone, onclick: () => node.remove() }, text);
  toasts.append(node);
  if (toasts.children.length > 2) toasts.firstChild.remove();
  setTimeout(() => node.remove(), 4000 + 40 * text.length);
}

export const themed = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);

/** Sizes a canvas to the screen's pixels, and gives a cleared context that counts in the page's. */
export function freshContext(canvas) {
  canvas.width = Math.round(canvas.clientWidth * devicePixelRatio);
  canvas.height = Math.round(canvas.clientHeight * devicePixelRatio);
  const context = canvas.getContext("2d");
  context.scale(devicePixelRatio, devicePixelRatio);
  context.imageSmoothingEnabled = false;
  return context;
}

export function onRestyle(canvas, draw) {
  new ResizeObserver(draw).observe(canvas);
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", draw);
}

export const number = (count) => count.toLocaleString("en");
export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);
export const spoken = (name) => capital(name.replaceAll("_", " "));
