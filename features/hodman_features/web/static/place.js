// The map, and the two tools that work on it.

import { makeBoxTool } from "./box-tool.js";
import { makeBuildTool } from "./build-tool.js";
import { byId, freshContext, onRestyle, say, themed } from "./dom.js";
import { ground } from "./ground.js";
import { keepFresh, state, watch } from "./link.js";
import { drawBox, drawChest, drawPlayer } from "./markers.js";
import { Viewport } from "./viewport.js";

const PANS = { ArrowUp: [0, -1], ArrowDown: [0, 1], ArrowLeft: [-1, 0], ArrowRight: [1, 0] };
const ZOOMS = { "+": 1.5, "=": 1.5, "-": 1 / 1.5 };
const PAN_PIXELS = 60, USUAL_SPAN = 56;

const canvas = byId("map");
let frame, centredOn;

const view = new Viewport(canvas, { draw, grab: (spot) => tool.grab(spot), tap: (spot) => tool.tap(spot), hover });
const tools = { build: makeBuildTool(view), box: makeBoxTool(view) };
let tool = tools.build;

function draw() {
  frame ??= requestAnimationFrame(() => {
    frame = null;
    if (state.bot && canvas.clientWidth) paint(freshContext(canvas));
  });
}

function paint(context) {
  const { chests, gathering, sites } = state.landmarks;
  ground.draw(context, view);
  for (const box of gathering) drawBox(context, view, box, themed("mark-gathering"), "Gathering", [2, 4]);
  for (const site of sites.filter(({ job }) => job !== state.selection?.job)) {
    drawBox(context, view, site, themed("mark-job"), `Job ${site.job}: ${site.title}`, [6, 4]);
  }
  tools.box.draw(context);
  tools.build.draw(context);
  for (const chest of chests) drawChest(context, view, chest);
  const [bot, ...others] = state.players;
  for (const player of others) drawPlayer(context, view, player, themed("mark-player"));
  if (bot) drawPlayer(context, view, bot, themed("mark-bot"));
  say(byId("map-hint"), state.map.revision ? tool.hint() : "The map fills in once the bot is in a world.");
}

function hover(spot) {
  const [x, z] = spot.map(Math.floor);
  const height = ground.heightAt(x, z);
  say(byId("map-readout"), `x ${x}, z ${z}, ${height === undefined ? "not seen" : `top at y ${height}`}`);
  canvas.dataset.cursor = tool === tools.box ? "draw" : tool.holds(spot) ? "move" : "";
}

function recentre() {
  const [x, z, side] = tools.build.whereabouts() ?? [state.bot.position[0], state.bot.position[2], 0];
  view.centreOn(x, z, Math.max(USUAL_SPAN, 1.5 * side));
}

watch(["view", "bot", "selection", "landmarks", "players"], () => {
  if (state.view !== "place") return;
  const subject = [state.bot.dimension, state.selection?.name].join();
  if (state.bot.inWorld && subject !== centredOn) {
    centredOn = subject;
    recentre();
  }
  draw();
});

// It may have been moved by its coordinates, or from the game.
watch(["selection"], () => {
  const [x, z] = tools.build.whereabouts() ?? [];
  if (x !== undefined && canvas.clientWidth && !view.shows(x, z)) view.centreOn(x, z);
});

keepFresh("place", { now: () => state.map, load: () => ground.catchUp(draw) });

function takeTool() {
  const { value } = document.querySelector("#tool :checked");
  tool = tools[value];
  for (const name in tools) byId(`${name}-tool`).hidden = name !== value;
  byId("place-view").dataset.tool = value;
  draw();
}

canvas.onkeydown = (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.key in ZOOMS) view.zoom(ZOOMS[event.key]);
  else if (!tool.press(event)) {
    if (!(event.key in PANS)) return;
    const [across, down] = PANS[event.key].map((along) => (along * PAN_PIXELS) / view.scale);
    view.centreOn(view.x + across, view.z + down);
  }
  event.preventDefault();
};

byId("tool").onchange = takeTool;
byId("zoom-in").onclick = () => view.zoom(ZOOMS["+"]);
byId("zoom-out").onclick = () => view.zoom(ZOOMS["-"]);
byId("recentre").onclick = recentre;
onRestyle(canvas, draw);
takeTool();
