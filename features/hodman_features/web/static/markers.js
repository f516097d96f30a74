// What is drawn over the ground. Its colours are the same in light and dark, as the map's are.

import { themed } from "./dom.js";

const INK = "#14171a";

export function label(context, text, across, down) {
  context.font = `600 12px ${themed("font")}`;
  const shown = text.length > 28 ? `${text.slice(0, 27)}…` : text;
  const width = context.measureText(shown).width + 12;
  context.fillStyle = `${INK}cc`;
  context.beginPath();
  context.roundRect(across - width / 2, down - 20, width, 18, 5);
  context.fill();
  Object.assign(context, { fillStyle: "#fff", textAlign: "center", textBaseline: "middle" });
  context.fillText(shown, across, down - 10.5);
}

/** With a dark edge, so that it shows on snow as on grass. */
export function outline(context, rectangle, colour, dashes = []) {
  for (const [strokeStyle, lineWidth, dash] of [[`${INK}99`, 4, []], [colour, 2, dashes]]) {
    Object.assign(context, { strokeStyle, lineWidth }).setLineDash(dash);
    context.strokeRect(...rectangle);
  }
  context.setLineDash([]);
}

export function drawBox(context, view, { low, high }, colour, title, dashes) {
  const rectangle = view.rectangle(low[0], low[2], high[0] - low[0] + 1, high[2] - low[2] + 1);
  context.fillStyle = `${colour}33`;
  context.fillRect(...rectangle);
  outline(context, rectangle, colour, dashes);
  label(context, title, rectangle[0] + rectangle[2] / 2, rectangle[1] - 3);
}

export function drawChest(context, view, [x, z]) {
  const side = Math.max(view.scale * 0.9, 7), [across, down] = view.pointAt(x + 0.5, z + 0.5);
  Object.assign(context, { fillStyle: themed("mark-chest"), strokeStyle: INK, lineWidth: 1.5 });
  context.beginPath();
  context.roundRect(across - side / 2, down - side / 2, side, side, 2);
  context.fill();
  context.stroke();
}

export function drawPlayer(context, view, { name, x, z, yaw }, colour) {
  const [across, down] = view.pointAt(x, z);
  context.save();
  context.translate(across, down);
  // At a yaw of 0 a player faces south.
  context.rotate((yaw * Math.PI) / 180);
  Object.assign(context, { fillStyle: colour, strokeStyle: INK, lineWidth: 1.5, lineJoin: "round" });
  const arrow = new Path2D("M0 10L7.5 -7L0 -3L-7.5 -7Z");
  context.fill(arrow);
  context.stroke(arrow);
  context.restore();
  if (name) label(context, name, across, down - 10);
}
