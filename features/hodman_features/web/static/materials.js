// What the loaded build needs, beside what the bot has.

import { byId, fact, fill, linkButton, make, number, say, showEmpty, spoken } from "./dom.js";
import { askFor, keepFresh, state } from "./link.js";

const COLUMNS = { needed: "Needed", left: "Left to place", inStock: "In stock", toMake: "To be made", toGather: "To be gathered", missing: "Missing" };

let bill;

function amountCell(row, column) {
  const { count, inStacks } = row[column];
  const note = column === "missing" && count && row.lacks ? `lacks ${row.lacks.replaceAll("_", " ")}` : "";
  const className = !count ? "none" : column === "missing" ? "short" : column === "left" && count === row.needed.count ? "same" : "";
  const cell = make("td", { className }, make("span", {}, number(count)), inStacks && make("small", {}, inStacks), note && make("small", {}, note));
  cell.dataset.label = COLUMNS[column];
  return cell;
}

function itemRow(row, columns) {
  const swatch = make("i", { className: "swatch" });
  swatch.style.background = row.colour ?? "";
  return make("tr", {}, make("th", { scope: "row" }, swatch, spoken(row.item)), ...columns.map((column) => amountCell(row, column)));
}

function showBill() {
  const { rows, isCreative, notes } = bill;
  const gathers = rows.some((row) => row.toGather.count);
  const columns = isCreative ? ["needed", "left"] : Object.keys(COLUMNS).filter((column) => gathers || column !== "toGather");
  const total = (column) => number(rows.reduce((sum, row) => sum + row[column].count, 0));
  const shown = rows.filter((row) => isCreative || !byId("only-missing").checked || row.missing.count);
  fill(byId("bill-facts"), fact("Kinds", number(rows.length)), ...columns.filter((column) => column !== "inStock").map((column) => fact(COLUMNS[column], total(column))));
  fill(byId("bill-head"), make("tr", {}, ...["Item", ...columns.map((column) => COLUMNS[column])].map((name) => make("th", { scope: "col" }, name))));
  const nothing = make("tr", {}, make("td", { colSpan: columns.length + 1, className: "muted nothing" }, "Nothing is missing."));
  fill(byId("bill-rows"), ...shown.map((row) => itemRow(row, columns)), !shown.length && nothing);
  say(byId("bill-note"), notes.join(" "));
  byId("bill-table").classList.toggle("wide", !isCreative);
  byId("only-missing-label").hidden = isCreative;
}

function showWithout(title, text, action) {
  byId("bill").hidden = byId("csv").hidden = true;
  showEmpty(byId("no-materials"), title, text, action);
}

keepFresh("materials", {
  now: () => [state.selection?.version, state.options, state.bot.mode, state.bot.inWorld],
  // The chests change too, which the state does not tell.
  soon: () => Date.now(),
  async load(isNew) {
    say(byId("materials-of"), state.selection && `For ${state.selection.name}`);
    if (!state.selection) {
      return showWithout("Nothing is loaded", "Choose a file to see what it needs, and what the chests hold.", linkButton("files", "Choose a file"));
    }
    if (isNew && byId("bill").hidden) showWithout("Counting…", "This takes a moment for a large build.");
    try {
      const counted = await askFor("materials");
      if (!byId("bill").hidden && JSON.stringify(counted) === JSON.stringify(bill)) return;
      bill = counted;
    } catch (error) {
      return showWithout("The materials cannot be counted", error.message);
    }
    byId("bill").hidden = byId("csv").hidden = false;
    byId("no-materials").hidden = true;
    showBill();
  },
});

byId("only-missing").onchange = showBill;
