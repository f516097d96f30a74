// What every view has round it: the navigation, the bot's pulse, the banner and the question.

import { byId, capital, fill, make, say } from "./dom.js";
import { command, connect, state, update, watch } from "./link.js";
import { TONES } from "./now.js";
import "./files.js";
import "./materials.js";
import "./place.js";
import "./result.js";

const views = [...document.querySelectorAll("[data-view]")];

function showView() {
  const shown = views.find((view) => `#${view.dataset.view}` === location.hash) ?? views[0];
  for (const view of views) view.hidden = view !== shown;
  for (const link of document.querySelectorAll("nav a")) {
    link.ariaCurrent = link.hash === `#${shown.dataset.view}` ? "page" : null;
  }
  if (state.view) shown.querySelector("h1").focus({ preventScroll: true });
  scrollTo(0, 0);
  update({ view: shown.dataset.view });
}

function trouble() {
  const { link, bot } = state;
  if (link === "refused") return ["No access", "This link no longer works. Open the one that hodman printed when it started."];
  if (link === "lost") return ["No connection", "The connection to hodman has dropped, so what you see may be old. I keep trying."];
  if (bot && !bot.isConnected) return ["Offline", `${bot.name} is offline. ${bot.whyAway}`];
  if (bot?.whyAway) return ["Joining", capital(bot.whyAway)];
  return [];
}

function pulse() {
  const { bot, jobs, progress } = state;
  if (!bot) return ["", "Connecting"];
  const job = jobs.find((each) => each.id === progress?.job) ?? jobs.find((each) => each.state !== "ended");
  if (!job) return ["", bot.errand ? "Busy" : "Idle"];
  const share = job.id === progress?.job && progress.total ? ` ${Math.floor((100 * progress.done) / progress.total)}%` : "";
  return [TONES[job.state], capital(job.state) + share];
}

watch(["link", "bot", "jobs", "progress"], () => {
  const [label, why] = trouble();
  const [tone, text] = label ? ["bad", label] : pulse();
  say(byId("banner"), why);
  say(byId("pulse"), text);
  byId("pulse").className = `badge ${tone}`;
  document.body.classList.toggle("stale", state.link !== "open");
  document.title = `${text} · ${state.bot?.name ?? "hodman"}`;
  say(byId("bot-name"), state.bot?.name ?? "hodman");
  say(byId("bot-server"), state.bot?.server);
});

const dialog = byId("question");
let shownQuestion;

watch(["question", "link"], () => {
  const question = state.link === "open" ? state.question : null;
  if (question?.id === shownQuestion) return;
  shownQuestion = question?.id;
  dialog.close();
  if (question) {
    const sentences = question.text.replace(/\s*Say: yes$/, "").split(/(?<=[.?]) /);
    fill(byId("question-text"), ...sentences.map((sentence) => make("p", {}, sentence)));
    dialog.showModal();
  }
});

async function answer(word) {
  dialog.close();
  if ((await command(word, { question: shownQuestion })) && word === "yes") location.hash = "now";
}

byId("say-yes").onclick = () => answer("yes");
byId("say-no").onclick = () => answer("no");
dialog.oncancel = () => answer("no");

addEventListener("hashchange", showView);
showView();
connect();
