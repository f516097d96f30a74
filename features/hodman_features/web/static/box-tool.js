// Choosing a box, and one of the `area` commands for it.

import { byId, capital, fill, make, number, say, themed } from "./dom.js";
import { ground } from "./ground.js";
import { command, state, watch } from "./link.js";
import { drawBox } from "./markers.js";

const inputs = [...byId("box-low").elements, ...byId("box-high").elements];

export function makeBoxTool(view) {
  function box() {
    if (inputs.some((input) => input.value === "")) return null;
    const values = inputs.map((input) => Math.floor(input.valueAsNumber));
    const corner = (pick) => [0, 1, 2].map((axis) => pick(values[axis], values[axis + 3]));
    return { low: corner(Math.min), high: corner(Math.max) };
  }

  const sizeOf = ({ low, high }) => high.map((along, axis) => along - low[axis] + 1);
  const choose = () => command(`area ${inputs.map((input) => input.value).join(" ")}`, { quiet: true });

  function describe() {
    const size = box() && sizeOf(box());
    say(byId("box-size"), size ? `${size.join(" × ")}, ${number(size[0] * size[1] * size[2])} cells` : "Drag across the map, or type two corners.");
    view.draw();
  }

  function show(chosen) {
    inputs.forEach((input, place) => (input.value = chosen ? [...chosen.low, ...chosen.high][place] : ""));
    describe();
  }

  function showVerb() {
    const { name, usage, summary } = state.commands.find((each) => each.name === byId("verb").value);
    say(byId("verb-summary"), summary);
    const words = usage.slice(name.length).match(/<[^>]+>|\[[^\]]+\]/g) ?? [];
    const field = (word) => {
      const required = word.startsWith("<");
      return make("label", {}, capital(word.slice(1, -1)), make("input", { required, placeholder: required ? "Such as stone" : "Optional", autocapitalize: "off", spellcheck: false }));
    };
    fill(byId("verb-words"), ...words.map(field));
  }

  watch(["area"], () => show(state.area));

  watch(["commands"], () => {
    const verbs = state.commands.filter(({ name }) => name.startsWith("area "));
    fill(byId("verb"), ...verbs.map(({ name }) => make("option", { value: name }, capital(name.slice("area ".length)))));
    showVerb();
  });

  byId("verb").onchange = showVerb;
  byId("box-low").oninput = byId("box-high").oninput = describe;
  byId("box-tool").onsubmit = async (event) => {
    event.preventDefault();
    const words = [...byId("verb-words").querySelectorAll("input")].map((input) => input.value.trim().replaceAll(" ", "_"));
    if (await choose()) command([byId("verb").value, ...words].join(" ").trim());
  };

  return {
    hint: () => "Drag to draw a box.",
    holds: () => false,
    tap() {},
    press: () => false,

    grab(start) {
      const before = box();
      return {
        move(spot) {
          const [low, high] = [Math.min, Math.max].map((pick) => spot.map((along, axis) => Math.floor(pick(along, start[axis]))));
          const [bottom, top] = ground.levels(low, high);
          show({ low: [low[0], bottom, low[1]], high: [high[0], top, high[1]] });
        },
        drop: choose,
        abandon: () => show(before),
      };
    },

    draw(context) {
      if (box()) drawBox(context, view, box(), themed("mark-box"), sizeOf(box()).join(" × "));
    },
  };
}
