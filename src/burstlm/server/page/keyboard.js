// The keyboard on the screen. Likely letters are shaded.

import { make, moveByArrows, refill } from "./dom.js";

const QWERTY = ["q w e r t y u i o p", "a s d f g h j k l '", "Shift z x c v b n m Erase"];
const SYMBOLS = ["1 2 3 4 5 6 7 8 9 0", '- / : ; ( ) & @ " !', "+ = % $ € £ # * Erase"];
const BOTTOM = "Symbols , Space . ? Enter Word";
const KEYPAD = ["Symbols k2 k3 Erase", "k4 k5 k6 Word", "k7 k8 k9 Enter", ", Space . ?"];
const KEYPAD_LETTERS = ["", "", "abc", "def", "ghi", "jkl", "mno", "pqrs", "tuv", "wxyz"];
const CONTROLS = {
  Shift: { label: "Shift", width: 1.5 },
  Symbols: { label: "123", name: "123: numbers and symbols", width: 1.3 },
  Erase: { label: "Delete", width: 1.5 },
  Word: { label: "Delete word", width: 1.5 },
  Enter: { label: "New line", width: 1.3 },
  Space: { label: "Space", width: 3.5 },
};
const NAMES = { ",": "comma", ".": "full stop", "?": "question mark", "'": "apostrophe" };

/** The letters that the model's words start with, in rows. */
function alphabetical(starts) {
  const common = Object.keys(starts).filter((key) => /\p{L}/u.test(key) && starts[key] > 1e-4);
  const latin = !common.length || common.includes("e") ? "abcdefghijklmnopqrstuvwxyz" : "";
  const letters = [...new Set([...common.slice(0, 60), ...latin])].sort(new Intl.Collator().compare);
  const keys = [...letters, "'", "Shift", "Erase"];
  const rows = Math.ceil(keys.length / 10);
  const length = Math.ceil(keys.length / rows);
  return Array.from({ length: rows }, (_, row) => keys.slice(row * length, (row + 1) * length).join(" "));
}

export class Keyboard {
  #board;
  #actions;
  #rows = [];
  #shifted = false;
  #symbols = false;
  #likely = {};

  /** `actions` has `type(text)`, `erase(wholeWord)` and `press(digit)`. */
  constructor(board, actions) {
    this.#board = board;
    this.#actions = actions;
    moveByArrows(board);
    // One stop for the Tab key, at the key last visited.
    board.addEventListener("focusin", ({ target }) => {
      for (const key of board.querySelectorAll("button")) key.tabIndex = key === target ? 0 : -1;
    });
  }

  /** `starts` has the probability of each first letter. */
  arrange(layout, starts = {}) {
    const letters = layout === "alphabet" ? alphabetical(starts) : QWERTY;
    this.#rows = layout === "keypad" ? KEYPAD : [...letters, BOTTOM];
    this.#board.hidden = layout === "none";
    this.#draw();
  }

  shade(probabilities = this.#likely) {
    this.#likely = probabilities;
    const keys = [...this.#board.querySelectorAll(".letter")];
    const most = Math.max(1e-9, ...Object.values(probabilities));
    for (const key of keys) {
      key.style.setProperty("--likely", ((probabilities[key.value] ?? 0) / most) ** 0.7);
    }
  }

  #draw() {
    const rows = this.#symbols ? [...SYMBOLS, BOTTOM] : this.#rows;
    const keys = rows.map((row) => row.split(" ").map((key) => this.#key(key, rows === KEYPAD)));
    keys[0][0].tabIndex = 0;
    refill(this.#board, keys.map((row) => make("div", {}, ...row)));
    this.shade();
  }

  #key(key, even) {
    const control = CONTROLS[key];
    const digit = key.match(/^k(\d)$/)?.[1];
    const typed = this.#shifted ? key.toLocaleUpperCase() : key;
    const label = control?.label ?? (digit ? `${digit} ${KEYPAD_LETTERS[digit]}` : typed);
    const button = make("button", { value: key, tabIndex: -1 }, label);
    button.className = control ? "control" : "letter";
    button.ariaLabel = control?.name ?? NAMES[key] ?? null;
    button.ariaPressed = { Shift: this.#shifted, Symbols: this.#symbols }[key] ?? null;
    button.onclick = () => (digit ? this.#actions.press(digit) : this.#hit(key, typed));
    if (control && !even) button.style.setProperty("--width", control.width);
    return button;
  }

  #hit(key, typed) {
    if (key === "Erase" || key === "Word") return this.#actions.erase(key === "Word");
    if (key === "Symbols") this.#symbols = !this.#symbols;
    else if (key !== "Shift") this.#actions.type({ Space: " ", Enter: "\n" }[key] ?? typed);
    if (this.#shifted || key === "Shift" || key === "Symbols") {
      this.#shifted = key === "Shift" && !this.#shifted;
      this.#draw();
    }
  }
}
