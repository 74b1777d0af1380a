// The text, its undo history, and the count of keys. All offsets here are in UTF-16 units.

const CONTEXT = 1 << 16; // Far more than suggestions depend on.
const MOST_STEPS = 200;
const CLOSING = /^[.,;:!?)…]$/;
const REST_OF_WORD = /^(?:['’]?[\p{L}\p{M}\p{N}])*/u;
const LONGEST_WORD = 64;
const NOT_KEYS = /Paste|Drop|Drag|Cut|Replacement/;
const graphemes = new Intl.Segmenter();

const characters = (text) => text.length - (text.match(/[\ud800-\udbff]/g)?.length ?? 0);

export class Editor {
  /** Characters that key presses have added, less those they removed; and the presses. */
  written = 0;
  presses = 0;
  #area;
  #changed;
  #undone = [];
  #done = [];
  #last;
  #inWord = false;
  /** Where the cursor is if a space that nobody typed comes just before it. */
  #spaceAt = -1;

  constructor(area, changed) {
    this.#area = area;
    this.#changed = changed;
    this.#last = this.#state();
    area.addEventListener("beforeinput", (event) => {
      this.#last = this.#state();
      if (event.inputType.startsWith("history")) {
        event.preventDefault();
        event.inputType === "historyUndo" ? this.undo() : this.redo();
      } else if (event.inputType === "insertText" && this.#meetsSpace(event.data)) {
        event.preventDefault();
        this.type(event.data);
      }
    });
    area.addEventListener("input", ({ inputType = "Paste", data }) => {
      const dictated = inputType === "insertText" && characters(data ?? "") !== 1;
      this.#record(!dictated && !NOT_KEYS.test(inputType), /^\S+$/.test(data ?? ""));
    });
  }

  get text() {
    return this.#area.value;
  }

  get cursor() {
    return this.#area.selectionStart;
  }

  get selection() {
    return [this.cursor, this.#area.selectionEnd];
  }

  /** What the server needs of the text before the cursor. Its start moves seldom, to aid reuse. */
  get context() {
    const start = Math.max(Math.floor(this.cursor / CONTEXT) - 1, 0) * CONTEXT;
    return this.text.slice(start, this.cursor);
  }

  /** One key press. Punctuation goes before the space that a suggestion left. */
  type(key) {
    if (!this.#meetsSpace(key)) {
      this.replace(...this.selection, key, { inWord: /\S/.test(key) });
    } else if (key === " ") {
      this.replace(...this.selection, "");
    } else {
      this.replace(this.cursor - 1, this.cursor, `${key} `, { spaced: true });
    }
  }

  /** Put a suggestion in the place of everything from `start` to the cursor. */
  take(start, insert) {
    let end = this.selection[1];
    // After the cursor may be the end of this very word, or another word, which must stay.
    const rest = this.text.slice(end, end + LONGEST_WORD).match(REST_OF_WORD)[0];
    if (start < this.cursor && insert.trimEnd().endsWith(rest)) end += rest.length;
    if (CLOSING.test(this.text[end] ?? "")) insert = insert.trimEnd();
    const spaced = insert.endsWith(" ");
    this.replace(start, end + (spaced && this.text[end] === " "), insert, { spaced });
  }

  erase(wholeWord) {
    const [start, end] = this.selection;
    const before = this.text.slice(Math.max(start - 200, 0), start);
    const last = wholeWord
      ? before.match(/\S*\s*$/)[0]
      : (graphemes.segment(before).containing(before.length - 1)?.segment ?? "");
    if (end) this.replace(start < end ? start : start - last.length, end, "");
  }

  replace(start, end, text, { isKey = true, inWord = false, spaced = false } = {}) {
    this.#last = this.#state();
    this.#area.setRangeText(text, start, end, "end");
    if (this.cursor === this.text.length) this.#area.scrollTop = this.#area.scrollHeight;
    this.#record(isKey, inWord, spaced);
  }

  undo() {
    this.#travel(this.#done, this.#undone);
  }

  redo() {
    this.#travel(this.#undone, this.#done);
  }

  #meetsSpace(key) {
    const [start, end] = this.selection;
    return start === end && start === this.#spaceAt && (key === " " || CLOSING.test(key));
  }

  #state() {
    const { text, selection, written, presses } = this;
    return { text, selection, written, presses };
  }

  #record(isKey, inWord, spaced = false) {
    const goesOn = inWord && this.#inWord === this.#last.selection[0];
    if (!goesOn && this.#last.text !== this.text) this.#done.push(this.#last);
    this.#done = this.#done.slice(-MOST_STEPS);
    this.#undone = [];
    if (isKey) {
      // Selecting everything and typing over it starts a new text, as Clear does.
      const { text, selection } = this.#last;
      const cleared = selection[1] - selection[0] === text.length;
      const gain = characters(this.text) - (cleared ? 0 : characters(text));
      this.written = Math.max(this.written + gain, 0);
      this.presses += 1;
    }
    this.#settle(inWord, spaced);
  }

  #travel(from, to) {
    if (!from.length) return;
    to.push(this.#state());
    const { text, selection, written, presses } = from.pop();
    this.#area.value = text;
    this.#area.setSelectionRange(...selection);
    Object.assign(this, { written, presses });
    this.#settle(false, false);
  }

  #settle(inWord, spaced) {
    this.#inWord = inWord && this.cursor;
    this.#spaceAt = spaced ? this.cursor : -1;
    this.#last = this.#state();
    this.#changed();
  }
}
