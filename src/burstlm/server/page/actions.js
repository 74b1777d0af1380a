// What can be done with the text. Each action may return a message for the status line.

import { ask } from "./api.js";
import { byId, counted, make } from "./dom.js";
import { speak, stopSpeaking } from "./speech.js";

const CONTEXT = 20000;
const EMPTY = "Write something first.";
const label = byId("speak").querySelector("span");
let learning = false;

const chosenText = (editor) => editor.text.slice(...editor.selection) || editor.text;

function paragraphAtCursor({ text, cursor }) {
  const written = text.slice(0, cursor).trimEnd().length;
  const end = text.indexOf("\n", written);
  return [text.slice(0, written).lastIndexOf("\n") + 1, end < 0 ? text.length : end];
}

export const ACTIONS = {
  async speak(editor) {
    if (label.textContent === "Stop") return stopSpeaking();
    if (!editor.text.trim()) return EMPTY;
    label.textContent = "Stop";
    await speak(chosenText(editor)).finally(() => (label.textContent = "Speak"));
  },

  async correct(editor) {
    const { text: whole, selection } = editor;
    const [start, end] = selection[0] < selection[1] ? selection : paragraphAtCursor(editor);
    const typed = whole.slice(start, end);
    if (!typed.trim()) return EMPTY;
    const before = whole.slice(Math.max(start - CONTEXT, 0), start);
    const { pieces } = await ask("correct", { text: typed, before });
    if (editor.text !== whole) return "The text changed while it was being checked. Try again.";
    const shown = pieces.map((piece) => (piece.typed === piece.corrected ? piece.typed : proposal(piece)));
    if (!shown.some((part) => part.value !== undefined)) return "No mistakes found.";
    const chosen = () => shown.map((part) => part.value ?? part).join("");
    byId("corrected").replaceChildren(...shown);
    byId("accept").onclick = () => editor.replace(start, end, chosen(), { isKey: false });
    byId("correction").showModal();
  },

  async copy(editor) {
    if (!editor.text) return EMPTY;
    if (!navigator.clipboard) return "This browser lets only you copy here: select the text first.";
    await navigator.clipboard.writeText(chosenText(editor));
    return "Copied.";
  },

  undo: (editor) => editor.undo(),

  clear(editor) {
    if (!editor.text) return;
    editor.replace(0, editor.text.length, "", { isKey: false });
    return "Cleared, and not learned. Undo brings it back.";
  },

  async learn(editor) {
    const { text } = editor;
    if (learning) return; // A second press would count every word twice.
    if (!text.trim()) return EMPTY;
    learning = true;
    const answer = await ask("learn", { text }).finally(() => (learning = false));
    // The next message may have been started meanwhile.
    if (editor.text.startsWith(text)) {
      editor.replace(0, editor.text.length, editor.text.slice(text.length), { isKey: false });
    }
    return `Learned ${counted(answer.words_learned, "word")}.`;
  },
};

/** A change that the writer can turn down. Its `value` is what will go in the text. */
function proposal({ typed, corrected }) {
  const button = make("button", { value: corrected, ariaPressed: "true" });
  button.ariaLabel = `Change ${typed} to ${corrected}`;
  button.append(make("del", {}, typed), make("ins", {}, corrected));
  button.onclick = () => {
    button.value = button.value === typed ? corrected : typed;
    button.ariaPressed = String(button.value === corrected);
  };
  return button;
}
