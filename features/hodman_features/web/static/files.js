// The bot's files, and uploading more.

import { byId, fill, make, number, say } from "./dom.js";
import { address, ask, askFor, command, keepFresh, state, watch } from "./link.js";

const MOST_SHOWN = 60;
const LIST_AGAIN_MS = 5000;

let files = [], uploads = 0;
// By name and time of change, so that a thumbnail is asked for once.
const cards = new Map();
// One at a time, which leaves the browser's other connections free for commands.
let glimpses = Promise.resolve();

const inSight = new IntersectionObserver((entries) => {
  for (const { target, isIntersecting } of entries) {
    if (!isIntersecting) continue;
    inSight.unobserve(target);
    glimpses = glimpses.then(target.glimpse).catch(() => cards.delete(target.key));
  }
});

async function load(name) {
  if (await command(`load ${name}`, { quiet: true })) location.hash = "place";
}

function cardFor({ name, size, changed }) {
  const key = `${name}/${changed}`;
  if (cards.has(key)) return cards.get(key);
  const frame = make("div", { className: "thumbnail" });
  const facts = make("p", { className: "muted" });
  const button = make("button", { ariaLabel: `Load ${name}`, onclick: () => load(name) }, "Load");
  const card = make("li", { className: "card", key }, frame, make("div", {}, make("strong", {}, name), facts, make("p", { className: "muted" }, size)), button);
  card.glimpse = async () => {
    const glimpse = await askFor("file", { name });
    say(facts, glimpse.facts);
    button.disabled = !glimpse.isReadable;
    frame.append(glimpse.isReadable ? make("img", { src: address("thumbnail", { name }), alt: "" }) : "Cannot be read");
  };
  inSight.observe(card);
  cards.set(key, card);
  return card;
}

function showFiles() {
  const wanted = byId("file-filter").value.trim().toLowerCase();
  const matches = files.filter((file) => file.name.toLowerCase().includes(wanted));
  const shown = matches.slice(0, MOST_SHOWN).map(cardFor);
  const list = byId("file-list");
  if (shown.length !== list.children.length || shown.some((card, place) => card !== list.children[place])) fill(list, ...shown);
  byId("no-files").hidden = files.length > 0;
  byId("file-filter").hidden = !files.length;
  const more = matches.length - shown.length;
  say(byId("more-files"), more ? `${number(more)} more. Filter by name to see them.` : files.length && !shown.length && "No file has that in its name.");
}

const refresh = keepFresh("files", {
  now: () => [uploads, Math.floor(Date.now() / LIST_AGAIN_MS)],
  async load() {
    files = (await askFor("files")).sort((first, second) => second.changed - first.changed);
    showFiles();
  },
});

const megabytes = (bytes) => `${number(Math.round((10 * bytes) / 2 ** 20) / 10)} MB`;

async function upload(chosen) {
  location.hash = "files";
  const rows = chosen.map((file) => make("li", { className: "notice plain" }, `Uploading ${file.name}…`));
  fill(byId("uploads"), ...rows);
  for (const [place, file] of chosen.entries()) {
    try {
      // The bot would hang up, and a browser does not show the reason for that.
      if (file.size > state.mostBytes) throw new Error(`${file.name} is over the limit of ${megabytes(state.mostBytes)}.`);
      const { name } = await (await ask("file", { name: file.name }, { method: "PUT", body: file })).json();
      Object.assign(rows[place], { className: "notice good", textContent: `Uploaded ${name}.` });
      uploads += 1;
      refresh();
    } catch (error) {
      Object.assign(rows[place], { className: "notice bad", textContent: error.message });
    }
  }
}

watch(["mostBytes"], () => say(byId("drop-rules"), `Up to ${megabytes(state.mostBytes)}. Nothing is ever overwritten.`));

byId("file-filter").oninput = showFiles;
byId("sample").onclick = () => load("cottage");
byId("file-input").onchange = ({ target }) => {
  upload([...target.files]);
  target.value = "";
};

// Anywhere on the page, as a near miss would make the browser leave it.
for (const kind of ["dragover", "dragleave", "drop"]) {
  addEventListener(kind, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    byId("drop").classList.toggle("over", kind === "dragover");
    if (kind === "drop") upload([...event.dataTransfer.files]);
  });
}
