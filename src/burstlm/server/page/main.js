// The writing page: keeps what is shown in step with the text, and routes the keys.

import { ACTIONS } from "./actions.js";
import { ask } from "./api.js";
import { byId, moveByArrows } from "./dom.js";
import { Editor } from "./editor.js";
import { Keyboard } from "./keyboard.js";
import { Keypad } from "./keypad.js";
import { Offers } from "./offers.js";
import { showReasons } from "./reasons.js";
import { settings, watchSettings } from "./settings.js";
import { listVoices, speak } from "./speech.js";
import { openWords } from "./words.js";

const PHRASES = 3;
const ANNOUNCING_PAUSE = 700;

const area = byId("text");
const editor = new Editor(area, edited);
const keypad = new Keypad(editor, likeliest, edited);
const keyboard = new Keyboard(byId("keyboard"), keypad);
const words = new Offers(byId("suggestions"), take);
const phrases = new Offers(byId("phrases"), take);
const say = (message) => (byId("status").textContent = message ?? "");

let shownFor = null;
let refreshing = false;
let announcing;

/** An alert is read out whenever it is set. */
function report({ message }) {
  if (byId("problem").textContent !== message) byId("problem").textContent = message;
}

function edited() {
  const saved = Math.max(editor.written - editor.presses, 0);
  const share = saved ? ` (${Math.round((100 * saved) / editor.written)}%)` : "";
  byId("saved").textContent = saved.toLocaleString("en");
  byId("saved-words").textContent = `${saved === 1 ? "key" : "keys"} saved${share}`;
  say(keypad.keys && `Keys: ${keypad.keys}`);
  refresh();
}

const here = () => ({ text: editor.context, cursor: editor.cursor, keys: keypad.keys });
const isHere = (place) =>
  place?.cursor === editor.cursor && place.keys === keypad.keys && place.text === editor.context;

/** One round of requests at a time. Keys pressed meanwhile are caught up with in the next. */
async function refresh() {
  if (refreshing) return;
  refreshing = true;
  byId("suggestions").ariaBusy = "true";
  try {
    while (!isHere(shownFor)) await showFor((shownFor = here()));
    report({ message: "" });
  } catch (error) {
    shownFor = null;
    words.show([]);
    phrases.show([]);
    byId("reasons").replaceChildren();
    report(error);
  }
  refreshing = false;
  byId("suggestions").ariaBusy = "false";
}

function refreshAnyway() {
  shownFor = null;
  refresh();
}

async function showFor(place) {
  const { text, keys } = place;
  const k = Number(settings.count);
  const { suggestions } = await (keys
    ? ask("keypad", { before: text, keys, k })
    : ask("suggest", { text, k, skip_passed: settings.skipPassed }));
  words.show(suggestions, place);
  announce(suggestions);
  if (!isHere(place)) return;
  const [next, why, longer] = await Promise.all([
    ["qwerty", "alphabet"].includes(settings.keyboard) && ask("characters", { text }),
    settings.why && ask("explain", { text, words: suggestions.map(({ word }) => word) }),
    settings.phrases && !keys && ask("phrases", { text, k: PHRASES }),
  ]);
  phrases.show(longer ? longer.suggestions : [], place);
  if (next) keyboard.shade(next.characters);
  if (why) showReasons(suggestions, why.reasons, block);
}

/** Only in a pause, so as not to talk over the echo of the keys. */
function announce(suggestions) {
  clearTimeout(announcing);
  const list = suggestions.map(({ word }, index) => `${index + 1} ${word}`).join(", ");
  const tell = () => (byId("announcement").textContent = list || "No suggestions");
  if (settings.announce) announcing = setTimeout(tell, ANNOUNCING_PAUSE);
}

/** The list may be a key behind the text. It holds for as long as the same word is being typed. */
function take({ word, replaces, insert }, place) {
  const start = place.cursor - replaces.length;
  const before = place.text.slice(0, place.text.length - replaces.length);
  const sameWord = start <= editor.cursor && !/\s/.test(editor.text.slice(start, editor.cursor));
  if (!sameWord || !editor.text.endsWith(before, start)) return;
  keypad.keys = "";
  editor.take(start, insert);
  if (document.activeElement === area) byId("announcement").textContent = word;
  if (settings.speakWords) speak(word).catch((error) => say(error.message));
}

async function likeliest(keys) {
  const answer = await ask("keypad", { before: editor.context, keys, k: 1 }).catch(report);
  return answer?.suggestions[0]?.insert ?? `${keys} `;
}

function block(word) {
  run(async () => {
    await ask("block", { word });
    return `Blocked “${word}”. You can unblock it in My words.`;
  });
}

async function run(action) {
  try {
    const message = await action(editor);
    if (message) say(message);
  } catch (error) {
    say(error.message);
  }
  refreshAnyway();
}

const act = (name) => keypad.settled().then(() => run(ACTIONS[name]));

async function arrange() {
  const numbers = (count) => Array.from({ length: count }, (_, index) => index + 1);
  const byDigit = settings.digits && settings.keyboard !== "keypad";
  words.arrange(numbers(Number(settings.count)).map((n) => [byDigit ? n : `F${n}`, `F${n} Alt+${n}`]));
  phrases.arrange(numbers(settings.phrases ? PHRASES : 0).map((n) => [`⇧F${n}`, `Shift+F${n}`]));
  byId("why").hidden = !settings.why;
  // A touch device's own keyboard would cover this one.
  area.inputMode = settings.keyboard === "none" ? "text" : "none";
  keypad.keys = "";
  refreshAnyway();
  const starts = settings.keyboard === "alphabet" && (await ask("characters", { text: "" }).catch(report));
  keyboard.arrange(settings.keyboard, starts?.characters);
}

/** Returns whether the key was one of this page's. */
function shortcut({ key, shiftKey, altKey, ctrlKey, metaKey, repeat, target }) {
  const once = (step) => repeat || (step() ?? true);
  if (ctrlKey || metaKey) {
    if (altKey) return false; // AltGr, on Windows.
    if (key === "Enter") return once(() => act(shiftKey ? "learn" : "speak"));
    if (key === ".") return once(() => act("correct"));
    if (!/^[yz]$/i.test(key)) return false;
    key === "y" || shiftKey ? editor.redo() : editor.undo();
    return true;
  }
  if (key === "Escape") return once(() => area.focus());
  if (/^F[1-9]$/.test(key) && !altKey) return once(() => (shiftKey ? phrases : words).choose(key[1] - 1));
  const onKeypad = settings.keyboard === "keypad";
  if (/^[1-9]$/.test(key) && (altKey || (settings.digits && !onKeypad))) return once(() => words.choose(key - 1));
  if (!onKeypad || altKey || target !== area) return false;
  if (/^[2-9]$/.test(key)) keypad.press(key);
  else if (key === "Backspace") keypad.erase(false);
  else if (key.length === 1 || key === "Enter") keypad.type({ 0: " ", Enter: "\n" }[key] ?? key);
  else return false;
  return true;
}

document.addEventListener("keydown", (event) => {
  if (event.isComposing || document.querySelector("dialog[open]")) return;
  if (shortcut(event)) event.preventDefault();
});
// A click on a button leaves the cursor in the text.
document.addEventListener("mousedown", (event) => {
  if (!event.target.closest("main button, header button")) return;
  event.preventDefault();
  area.focus({ preventScroll: true });
});
document.addEventListener("selectionchange", refresh);
addEventListener("hashchange", refreshAnyway);
// The text is stored nowhere, so leaving would lose it.
addEventListener("beforeunload", (event) => editor.text.trim() && event.preventDefault());

for (const name of Object.keys(ACTIONS)) byId(name).onclick = () => act(name);
moveByArrows(byId("actions"));
byId("open-words").onclick = () => run(openWords);
byId("words").onclose = refreshAnyway;
byId("open-settings").onclick = () => byId("settings").showModal();
byId("reference").onclick = ({ target }) => void (target.hash = location.hash);
watchSettings(arrange);
listVoices();
