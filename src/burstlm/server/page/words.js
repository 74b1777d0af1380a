// "My words": what has been learned, blocked and abbreviated.

import { ask } from "./api.js";
import { byId, counted, firstClick, make, refill } from "./dom.js";

const LISTED = 100;
const say = (message) => (byId("words-status").textContent = message);
let latest = 0;

async function change(request, fields, message) {
  try {
    await ask(request, fields);
    await list();
    say(message);
    return true;
  } catch (error) {
    say(error.message);
    return false;
  }
}

function entry(word, note, actions) {
  const buttons = Object.entries(actions).map(([label, act]) =>
    make("button", { ariaLabel: `${label} ${word}`, onclick: firstClick(act) }, label),
  );
  return make("li", {}, make("bdi", {}, word), make("span", { className: "note" }, note), ...buttons);
}

const learnedEntry = ({ word, uses }) =>
  entry(word, counted(uses, "use"), {
    Forget: () => change("forget", { word }, `Forgot “${word}”.`),
    Block: () => change("block", { word }, `Blocked “${word}”.`),
  });

const blockedEntry = (word) =>
  entry(word, "", { Unblock: () => change("unblock", { word }, `Unblocked “${word}”.`) });

const abbreviationEntry = ([short, expansion]) =>
  entry(short, expansion, {
    Remove: () => change("abbreviate", { short, expansion: null }, `Removed “${short}”.`),
  });

async function list() {
  const turn = ++latest;
  const prefix = byId("find").value.trim();
  const { words, total, blocked, abbreviations } = await ask("words", { prefix, limit: LISTED });
  if (turn !== latest) return;
  const fill = (id, items, none) =>
    refill(byId(id), items.length ? items : [make("li", { className: "note" }, none)], byId("find"));
  const advice = "None yet. “Learn & clear” adds the words of a finished text.";
  fill("learned", words.map(learnedEntry), prefix ? "No learned word starts so." : advice);
  fill("blocked", blocked.map(blockedEntry), "No word is blocked.");
  fill("abbreviations", Object.entries(abbreviations).map(abbreviationEntry), "None yet.");
  byId("more").textContent =
    total > LISTED ? `The ${LISTED} most used of ${counted(total, "word")}. Search for others.` : "";
}

export async function openWords() {
  const [{ saved }] = await Promise.all([ask("info"), list()]);
  byId("kept").textContent = saved
    ? "These are saved in your profile, on the computer that runs burstlm."
    : "These last until the server stops. To keep them, start it with --profile FILE.";
  say("");
  byId("words").showModal();
}

byId("find").addEventListener("input", () => list().catch((error) => say(error.message)));
byId("abbreviate").addEventListener("submit", async (event) => {
  event.preventDefault();
  const [short, expansion] = [byId("short").value, byId("expansion").value];
  if (await change("abbreviate", { short, expansion }, `Added “${short}”.`)) event.target.reset();
});
