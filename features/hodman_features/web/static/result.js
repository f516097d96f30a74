// What stands of the loaded build or of an earthwork, a layer at a time.

import { badge, byId, capital, fill, freshContext, linkButton, make, number, onRestyle, say, showEmpty, spoken, themed } from "./dom.js";
import { askFor, keepFresh, loadPicture, state, watch } from "./link.js";

const TONES = { missing: "warn", wrong: "bad", extra: "info", "left out": "", "to do": "warn" };
const MOST_LAYER_BUTTONS = 24, LARGEST_CELL = 44;
const POINT = "Point at a cell to see what it holds. North is up.";

const canvas = byId("layer-view"), slider = byId("layer");
const subject = byId("subject");
let result, isChosen = false;

/** The number of the job that is shown, or 0 for the loaded build. */
const earthwork = () => Number(subject.value);

watch(["jobs", "selection"], () => {
  const earthworks = state.jobs.filter((job) => job.isEarthwork);
  const choices = [state.selection && [0, state.selection.name], ...earthworks.map((job) => [job.id, `Job ${job.id}: ${job.title}`])].filter(Boolean);
  const atWork = earthworks.find((job) => job.id === state.progress?.job);
  const wanted = isChosen ? earthwork() : (atWork ?? (state.selection?.origin ? null : earthworks[0]))?.id;
  fill(subject, ...choices.map(([value, text]) => make("option", { value, selected: value === wanted }, text)));
  byId("subjects").hidden = choices.length < 2;
});

function layout() {
  const [width, , length] = result.size;
  const fitting = Math.min(canvas.clientWidth / width, canvas.clientHeight / length, LARGEST_CELL);
  const side = fitting > 2 ? Math.floor(fitting) : fitting;
  const margin = (room, cells) => Math.floor((room - side * cells) / 2);
  return { width, length, side, left: margin(canvas.clientWidth, width), top: margin(canvas.clientHeight, length) };
}

function draw() {
  if (!result || !canvas.clientWidth) return;
  const context = freshContext(canvas);
  const { width, length, side, left, top } = layout();
  const gap = side >= 8 ? 1 : 0, empty = themed("line");
  const colours = [null, ...result.kinds.map((kind) => themed(`mark-${kind.replace(" ", "-")}`))];
  for (let cell = 0; cell < width * length; cell++) {
    const [x, z] = [left + (cell % width) * side, top + Math.floor(cell / width) * side];
    const [name, colour] = result.palette[result.found[cell]];
    context.globalAlpha = name === "air" ? 0.45 : 1;
    context.fillStyle = colour || empty;
    context.fillRect(x, z, side - gap, side - gap);
    context.globalAlpha = 1;
    if (!result.marks[cell]) continue;
    context.fillStyle = context.strokeStyle = colours[result.marks[cell]];
    if (side < 12) context.fillRect(x, z, side - gap, side - gap);
    else drawMark(context, result.kinds[result.marks[cell] - 1], x, z, side - gap);
  }
}

/** Each kind has a shape too, for those who cannot tell the colours apart. */
function drawMark(context, kind, x, z, side) {
  const [near, far] = [0.3 * side, 0.7 * side];
  const strokes = {
    wrong: [[near, near, far, far], [far, near, near, far]],
    extra: [[side / 2, near, side / 2, far], [near, side / 2, far, side / 2]],
    "to do": [[side / 2, near, side / 2, far]],
    "left out": [[near, side / 2, far, side / 2]],
  };
  const width = Math.max(2, side / 12), colour = context.strokeStyle;
  context.lineWidth = width;
  context.strokeRect(x + width / 2, z + width / 2, side - width, side - width);
  context.beginPath();
  for (const [x0, z0, x1, z1] of strokes[kind] ?? []) {
    context.moveTo(x + x0, z + z0);
    context.lineTo(x + x1, z + z1);
  }
  for (const [strokeStyle, lineWidth] of [["#fff", 1.9 * width], [colour, width]]) {
    Object.assign(context, { strokeStyle, lineWidth, lineCap: "round" }).stroke();
  }
}

function describeCell({ offsetX, offsetY }) {
  const { width, length, side, left, top } = layout();
  const [x, z] = [Math.floor((offsetX - left) / side), Math.floor((offsetY - top) / side)];
  if (x < 0 || z < 0 || x >= width || z >= length) return say(byId("cell"), POINT);
  const cell = z * width + x, kind = result.kinds[result.marks[cell] - 1];
  const at = [result.origin[0] + x, result.origin[1] + result.layer - 1, result.origin[2] + z].join(" ");
  const wanted = kind === "to do" ? " Something is still to be put there." : kind ? ` ${capital(kind)}: it should be ${result.wantedPalette[result.wanted[cell]].replaceAll("_", " ")}.` : "";
  say(byId("cell"), `${at}: ${spoken(result.palette[result.found[cell]][0])}.${wanted}`);
}

function exceptionRow({ kind, what, at, why }) {
  const where = make("p", { className: "muted" }, [at.join(" "), why].filter(Boolean).join(", "));
  return make("li", {}, make("div", {}, make("strong", {}, spoken(what)), where), badge(TONES[kind], capital(kind)));
}

function layerButton(layer) {
  const onclick = () => {
    slider.value = layer;
    refresh();
  };
  return make("button", { id: `layer-${layer}`, className: "icon", ariaLabel: `Layer ${layer}`, onclick }, `${layer}`);
}

function showResult() {
  const { size, origin, layer, correct, total, counts, exceptions, byLayer } = result;
  slider.max = size[1];
  say(byId("layer-name"), `Layer ${layer} of ${size[1]}, y ${origin[1] + layer - 1}`);
  say(byId("verdict"), `${number(correct)} of ${number(total)} verified`);
  Object.assign(byId("verified"), { max: total || 1, value: correct });
  const badges = result.kinds.map((kind, place) => counts[place] > 0 && badge(TONES[kind], `${number(counts[place])} ${kind}`));
  fill(byId("verdict-badges"), ...badges, !badges.some(Boolean) && badge("good", "No exceptions"));
  fill(byId("exceptions"), ...exceptions.map(exceptionRow));
  const others = byLayer.flatMap((count, below) => (count && below + 1 !== layer ? [below + 1] : []));
  const unlisted = byLayer[layer - 1] - exceptions.length;
  const here = unlisted ? `${number(unlisted)} more in this layer.` : others.length && !exceptions.length ? "None in this layer." : "";
  say(byId("exceptions-note"), `${here} ${others.length ? "Other layers with exceptions:" : ""}`.trim());
  fill(byId("other-layers"), ...others.slice(0, MOST_LAYER_BUTTONS).map(layerButton));
  draw();
}

function showWithout(title, text, action) {
  byId("standing").hidden = true;
  showEmpty(byId("no-result"), title, text, action);
}

const refresh = keepFresh("result", {
  now: () => [state.selection?.version, state.bot.inWorld, slider.value, earthwork()],
  soon: () => result?.revision !== state.blocks && Date.now(),
  async load() {
    const { selection } = state;
    const title = earthwork() ? state.jobs.find((job) => job.id === earthwork()).title : selection?.name;
    say(byId("result-of"), title && `What stands of ${title}`);
    if (!title) return showWithout("Nothing is loaded", "Choose a file and build it. What stands then shows here.", linkButton("files", "Choose a file"));
    if (!earthwork() && !selection.origin) return showWithout("It has no place yet", `Put ${selection.name} on the map to compare it with what stands there.`, linkButton("place", "Place it"));
    if (byId("standing").hidden) showWithout("Looking…", "This takes a moment for a large build.");
    try {
      result = await askFor("result", { layer: slider.value, earthwork: earthwork() });
    } catch (error) {
      return showWithout("The site cannot be shown", error.message);
    }
    byId("standing").hidden = false;
    byId("no-result").hidden = true;
    showResult();
  },
});

keepFresh("result", {
  now: () => [state.selection?.version, state.bot.inWorld, earthwork()],
  soon: () => state.blocks,
  load: () => (earthwork() || state.selection?.origin) && loadPicture(byId("as-it-stands"), { earthwork: earthwork() }),
});

say(byId("cell"), POINT);
slider.oninput = refresh;
subject.onchange = () => {
  isChosen = true;
  refresh();
};
canvas.onpointermove = canvas.onpointerdown = describeCell;
onRestyle(canvas, draw);
