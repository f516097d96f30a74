// What the bot is doing, its queue, and the messages.

import { badge, byId, capital, fact, fill, icon, linkButton, make, number, say, spoken, toast } from "./dom.js";
import { command, post, state, watch } from "./link.js";

export const TONES = { working: "good", waiting: "warn", paused: "warn", queued: "", ended: "" };
const ENDING_TONES = { Done: "good", Finished: "warn", Waiting: "warn", Stopped: "bad", Died: "bad" };
const MOST_MESSAGES = 400;

const firstWord = (text) => text.match(/^\w*/)[0];
const openJobs = () => state.jobs.filter((job) => job.state !== "ended");

function commandButton(line, label, properties = {}) {
  const id = `do-${line.replaceAll(" ", "-")}`;
  return make("button", { id, onclick: () => command(line), ...properties }, ...label);
}

function jobAtHand() {
  return openJobs().find((job) => job.id === state.progress?.job) ?? openJobs()[0];
}

function describeIdle() {
  const { bot, selection } = state;
  if (!bot.isConnected) return ["Offline", "Jobs carry on when I am back on the server."];
  if (bot.errand) return [capital(bot.errand), ""];
  const last = state.jobs[0];
  if (last) return ["Idle", `${last.title}: ${last.why}`];
  if (!selection) return ["Idle", "Choose a file to build, or draw a box on the map for earthworks."];
  return ["Idle", `${selection.name} is loaded. ${selection.origin ? "Look it over, and build it." : "Put it on the map."}`];
}

watch(["bot", "jobs", "progress", "selection"], () => {
  const { bot, progress } = state;
  const job = jobAtHand();
  const steps = job && job.id === progress?.job ? progress.steps.filter((step) => step !== job.inWords) : [];
  const doing = [bot.errand, ...steps].filter(Boolean).join(", ");
  const [headline, detail] = job
    ? [`${job.title} is ${job.inWords}`, `${doing && `${capital(doing)}.`} ${progress?.crew ?? ""}`.trim()]
    : describeIdle();
  say(byId("headline"), headline);
  say(byId("detail"), detail);
  say(byId("why"), job?.why && capital(job.why));
  showProgress(progress);
  showActions();
});

function showProgress(progress) {
  byId("progress").hidden = !progress;
  if (!progress) return;
  const { done, total, isDigging, layer, perMinute, timeLeft, broken } = progress;
  if (total) Object.assign(byId("progress-bar"), { max: total, value: done });
  else byId("progress-bar").removeAttribute("value");
  const isMoving = jobAtHand()?.state === "working";
  fill(
    byId("progress-facts"),
    total > 0 && fact(isDigging ? "Removed" : "In place", `${number(done)} of ${number(total)}`),
    broken > 0 && !isDigging && fact("Removed", number(broken)),
    layer && fact("Layer", layer),
    isMoving && perMinute > 0 && fact("Blocks a minute", number(perMinute)),
    isMoving && timeLeft && fact("Time left", capital(timeLeft)),
  );
}

let shownActions;

function showActions() {
  const open = openJobs();
  const isBusy = state.bot.errand || open.some((job) => job.state !== "paused");
  const nextView = state.jobs.length && state.selection?.origin ? "result" : state.selection ? "place" : "files";
  const which = isBusy ? "pause" : open.length ? "resume" : nextView;
  if (which === shownActions) return;
  shownActions = which;
  const actions = {
    pause: () => commandButton("pause", [icon("pause"), "Pause"], { id: "pause-or-resume" }),
    resume: () => commandButton("resume", [icon("play"), "Resume"], { id: "pause-or-resume", className: "primary" }),
    result: () => linkButton("result", "See the result"),
    place: () => linkButton("place", "Place it"),
    files: () => linkButton("files", "Choose a file"),
  };
  fill(byId("doing-actions"), actions[which]());
}

function gauge(name, value) {
  const meter = make("meter", { max: 20, low: 7, high: 13, optimum: 20, value, ariaLabel: name });
  return fact(name, meter, `${value}`);
}

watch(["bot"], () => {
  const { inWorld, health, food, mode, position, dimension } = state.bot;
  byId("vitals").hidden = !inWorld;
  fill(byId("vitals"), gauge("Health", health), gauge("Food", food), fact("Mode", capital(mode)), fact(spoken(dimension), position.join(" ")));
});

function moveButton(job, name, label, before, isPossible) {
  const onclick = () => post("move", { job: job.id, before: before?.id ?? null }).catch((error) => toast(error.message, "bad"));
  const ariaLabel = `Move job ${job.id} ${label}`;
  return make("button", { id: `${name}-${job.id}`, className: "icon", ariaLabel, title: ariaLabel, disabled: !isPossible, onclick }, icon(name));
}

function jobRow(job) {
  const open = openJobs();
  const place = open.indexOf(job);
  const ending = firstWord(job.why);
  const button = (verb) => commandButton(`${verb} ${job.id}`, [capital(verb)], { ariaLabel: `${capital(verb)} job ${job.id}` });
  const canMove = place >= 0 && open.length > 1;
  return make(
    "li",
    {},
    make(
      "div",
      {},
      make("strong", {}, job.title),
      place < 0 ? badge(ENDING_TONES[ending] ?? "", ending || "Ended") : badge(TONES[job.state], capital(job.state)),
      make("p", { className: "muted" }, `Job ${job.id}${job.at ? `, at ${job.at.join(" ")}` : ""}, for ${job.starter}`),
      job.why && job !== jobAtHand() && make("p", {}, capital(job.why)),
    ),
    make(
      "div",
      { className: "actions" },
      canMove && moveButton(job, "up", "earlier", open[place - 1], place > 0),
      canMove && moveButton(job, "down", "later", open[place + 2], place < open.length - 1),
      job.state === "paused" && button("resume"),
      job.mayUndo && button("undo"),
      place >= 0 && button("cancel"),
    ),
  );
}

watch(["jobs"], () => {
  fill(byId("jobs"), ...state.jobs.map(jobRow));
  byId("no-jobs").hidden = state.jobs.length > 0;
});

const log = byId("messages");
let lastSeen = {};

watch(["messages"], () => {
  const isFirst = !lastSeen.run;
  const unseen = state.messages.filter((message) => state.run !== lastSeen.run || message.id > lastSeen.id);
  for (const { id, time, kind, text, sender } of unseen) {
    const when = new Date(time * 1000);
    const clock = when.toLocaleTimeString([], { hour: "2-digit", minute: "2-digit", hourCycle: "h23" });
    const tone = kind === "news" ? (ENDING_TONES[firstWord(text)] ?? "") : "";
    const words = make("span", {}, sender && make("bdi", {}, sender), text);
    log.append(make("p", { className: `${kind} ${tone}` }, make("time", { title: when.toLocaleString() }, clock), words));
    if (tone && !isFirst && state.view !== "now") toast(text, tone);
    lastSeen = { run: state.run, id };
  }
  while (log.children.length > MOST_MESSAGES) log.firstChild.remove();
});

watch(["commands"], () => fill(byId("commands"), ...state.commands.map(({ name, usage }) => make("option", { value: name, label: usage }))));

byId("command-line").onsubmit = (event) => {
  event.preventDefault();
  const input = byId("command");
  const line = input.value.trim();
  if (!line) return;
  input.value = "";
  // It scrolls from the bottom, and so stays at the newest message by itself.
  byId("scroll").scrollTop = 0;
  // Its reply comes among the messages.
  post("command", { line }).catch((error) => {
    input.value ||= line;
    toast(error.message, "bad");
  });
};
