// Putting the loaded build on the map. Each gesture becomes the chat commands that an owner would say.

import { badge, byId, fill, number, say, themed } from "./dom.js";
import { ground } from "./ground.js";
import { address, askFor, command, keepFresh, loadPicture, state, watch } from "./link.js";
import { label, outline } from "./markers.js";

const DIRECTIONS = { ArrowUp: "north", ArrowDown: "south", ArrowLeft: "west", ArrowRight: "east" };
const MAP_SIDE = 128;
const corner = [...byId("corner").elements];

export function makeBuildTool(view) {
  // `carried` is where it is drawn from the start of a drag until the bot has it there too.
  let plan, outlook, typedIn, carried = null;
  // A move is finished before the next begins, and before `build`.
  let moves = Promise.resolve();

  const origin = () => state.selection?.origin;
  const inTurn = (step) => (moves = moves.then(step));
  const tell = (line) => command(line, { quiet: true });

  const shift = (line) => inTurn(async () => (await tell(line)) && byId("follow-ground").checked && tell("ground"));

  function putAt([x, z]) {
    const [width, , length] = state.selection.size;
    const follows = byId("follow-ground").checked || !origin();
    const [lowest, highest] = ground.levels([x, z], [x + width - 1, z + length - 1]);
    // A map shows whatever is highest, so its picture starts above all that is there.
    const y = follows ? (state.selection.fillsMaps ? highest : lowest) + 1 : origin()[1];
    const spot = (carried = [x, z]);
    // Map art goes on the map that holds the middle of its first one.
    const snap = () => command("here map", { quiet: true, at: [x + MAP_SIDE / 2, y, z + MAP_SIDE / 2] });
    (state.selection.fillsMaps ? inTurn(snap) : shift(`at ${x} ${y} ${z}`)).then(() => {
      if (carried === spot) carried = null;
      view.draw();
    });
  }

  function putMiddleAt([x, z]) {
    const [width, , length] = state.selection.size;
    putAt([Math.round(x - width / 2), Math.round(z - length / 2)]);
  }

  function setHeight(line) {
    byId("follow-ground").checked = false;
    return inTurn(() => tell(line));
  }

  function showCorner() {
    const isBeingTyped = (input) => input === typedIn && input === document.activeElement;
    corner.forEach((input, axis) => isBeingTyped(input) || (input.value = origin()?.[axis] ?? ""));
  }

  watch(["selection"], () => {
    const { selection } = state;
    byId("nothing-loaded").hidden = Boolean(selection);
    byId("loaded").hidden = !selection;
    byId("map-keys").hidden = !origin();
    if (!selection) return;
    const turned = [selection.rotation && `turned ${selection.rotation}°`, selection.isMirrored && "mirrored"];
    say(byId("build-name"), selection.name);
    say(byId("build-size"), [selection.size.join(" × "), ...turned].filter(Boolean).join(", "));
    byId("put-down").hidden = Boolean(origin());
    byId("placed").hidden = byId("outlook-badges").hidden = byId("preview-frame").hidden = !origin();
    showCorner();
    byId("start").disabled = selection.job !== null;
    say(byId("start"), selection.job === null ? "Build" : `This is job ${selection.job}`);
  });

  watch(["options"], () => {
    byId("obstacles").value = state.options.obstacles;
    byId("foundation").value = state.options.foundation;
  });

  keepFresh("place", {
    now: () => state.selection?.design,
    async load() {
      if (!state.selection) return;
      const picture = Object.assign(new Image(), { src: address("plan", { design: state.selection.design }), design: state.selection.design });
      await picture.decode();
      plan = picture;
      view.draw();
    },
  });

  keepFresh("place", {
    now: () => [state.selection?.version, state.options, state.bot.inWorld],
    soon: () => state.blocks,
    async load(isNew) {
      if (!origin()) return;
      const { version } = state.selection;
      byId("outlook").ariaBusy = isNew;
      outlook = { ...(await askFor("check").catch((error) => ({ summary: error.message }))), version };
      byId("outlook").ariaBusy = false;
      showOutlook(outlook);
      view.draw();
    },
  });

  keepFresh("place", {
    now: () => [state.selection?.version, state.bot.inWorld],
    soon: () => state.selection?.job === null && state.blocks,
    load: () => origin() && loadPicture(byId("preview"), { planned: 1 }),
  });

  byId("put-down").onclick = () => {
    putMiddleAt([view.x, view.z]);
    view.canvas.focus();
  };
  byId("turn").onclick = () => shift("rotate 90");
  byId("mirror").onclick = () => shift("mirror x");
  byId("raise").onclick = () => setHeight("move 1 up");
  byId("lower").onclick = () => setHeight("move 1 down");
  byId("follow-ground").onchange = ({ target }) => target.checked && inTurn(() => tell("ground"));
  byId("corner").oninput = ({ target }) => (typedIn = target);
  byId("corner").onchange = async ({ target }) => {
    const move = target.name === "y" ? setHeight : shift;
    if (target.value !== "") await move(`at ${corner.map((input) => input.value).join(" ")}`);
    if (typedIn === target) typedIn = null;
    showCorner();
  };
  byId("obstacles").onchange = ({ target }) => inTurn(() => tell(`set obstacles ${target.value}`));
  byId("foundation").onchange = ({ target }) =>
    inTurn(async () => (await tell(`set foundation ${target.value.trim().replaceAll(" ", "_") || "none"}`)) || (target.value = state.options.foundation));
  byId("start").onclick = () => inTurn(() => command("build"));

  return {
    hint() {
      if (!state.selection) return "";
      return origin() ? "Drag the build to move it." : `Click or tap where ${state.selection.name} should go.`;
    },

    /** Its middle and its longer side. */
    whereabouts() {
      if (!origin()) return null;
      const [width, , length] = state.selection.size;
      return [origin()[0] + width / 2, origin()[2] + length / 2, Math.max(width, length)];
    },

    holds([x, z]) {
      if (!origin()) return false;
      const [[west, , north], [width, , length]] = [origin(), state.selection.size];
      // A small build is hard to hit with a finger.
      const slack = 8 / view.scale;
      return x >= west - slack && x <= west + width + slack && z >= north - slack && z <= north + length + slack;
    },

    grab(start) {
      if (!this.holds(start)) return null;
      const from = [origin()[0], origin()[2]];
      const carry = (spot) => {
        carried = spot;
        view.draw();
      };
      return {
        move: (spot) => carry(from.map((along, axis) => along + Math.round(spot[axis] - start[axis]))),
        drop: () => putAt(carried),
        abandon: () => carry(null),
      };
    },

    tap(spot) {
      if (state.selection && !origin()) putMiddleAt(spot);
    },

    /** Gives whether the key was the tool's. */
    press({ key, shiftKey }) {
      if (!origin()) return false;
      if (key in DIRECTIONS) return shift(`move ${shiftKey ? 8 : 1} ${DIRECTIONS[key]}`);
      const button = { r: "turn", R: "turn", PageUp: "raise", PageDown: "lower" }[key];
      if (button) byId(button).click();
      return button;
    },

    draw(context) {
      const { selection } = state;
      if (!selection || !(carried || origin())) return;
      const [x, z] = carried ?? [origin()[0], origin()[2]];
      const rectangle = view.rectangle(x, z, selection.size[0], selection.size[2]);
      context.globalAlpha = carried ? 0.7 : 0.92;
      if (plan?.design === selection.design) context.drawImage(plan, ...rectangle);
      context.globalAlpha = 1;
      if (!carried && outlook?.version === selection.version) drawTroubles(context, view, outlook);
      outline(context, rectangle, "#fff");
      label(context, selection.name, rectangle[0] + rectangle[2] / 2, rectangle[1] - 3);
    },
  };
}

function showOutlook({ summary, inTheWay, hanging }) {
  const isClear = inTheWay === 0 && !hanging.length;
  fill(
    byId("outlook-badges"),
    isClear && badge("good", "Nothing in the way"),
    inTheWay > 0 && badge("bad", `${number(inTheWay)} in the way`),
    hanging?.length > 0 && badge("info", `${number(hanging.length)} would hang`),
  );
  say(byId("outlook"), summary);
}

function drawTroubles(context, view, { blocked = [], hanging = [] }) {
  const inset = view.scale >= 6 ? 0.18 : 0;
  for (const [columns, colour, isRound] of [[hanging, "mark-hanging", true], [blocked, "mark-wrong", false]]) {
    Object.assign(context, { fillStyle: themed(colour), strokeStyle: "#fff", lineWidth: 1 });
    context.beginPath();
    for (const [x, z] of columns) {
      context.roundRect(...view.rectangle(x + inset, z + inset, 1 - 2 * inset, 1 - 2 * inset), isRound && inset ? view.scale : 0);
    }
    context.fill();
    if (view.scale >= 10) context.stroke();
  }
}
