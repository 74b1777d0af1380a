// A row of suggestions. Its buttons stay while their words change, so that the focus stays too.

import { make, moveByArrows } from "./dom.js";

const BADGES = {
  document: "this text",
  profile: "my words",
  typo: "spelling",
  abbreviation: "abbreviation",
};

export class Offers {
  suggestions = [];
  #row;
  #take;
  #place;

  /** `take` is given a suggestion, and the place that it was made for. */
  constructor(row, take) {
    this.#row = row;
    this.#take = take;
    moveByArrows(row);
  }

  /** `keys` has each button's label and shortcut. */
  arrange(keys) {
    const buttons = keys.map(([label, shortcut], index) => {
      const parts = [make("kbd", { ariaHidden: "true" }, label), make("small"), make("span")];
      const onclick = () => this.choose(index);
      return make("button", { className: "offer", ariaKeyShortcuts: shortcut, onclick }, ...parts);
    });
    this.#row.replaceChildren(...buttons);
    this.#row.hidden = !keys.length;
    this.show([]);
  }

  show(suggestions, place) {
    this.suggestions = suggestions;
    this.#place = place;
    [...this.#row.children].forEach((button, index) => {
      const { word = "", replaces = "", source = "" } = suggestions[index] ?? {};
      const [, badge, label] = button.children;
      // Splitting a word would break the joins of some scripts.
      const plain = /^[\p{sc=Latin}\p{sc=Cyrillic}\p{sc=Greek}'’-]+$/u.test(replaces);
      const typed = plain && word.startsWith(replaces) ? replaces : "";
      label.replaceChildren(make("span", { className: "typed" }, typed), word.slice(typed.length));
      Object.assign(label, { className: "word", dir: "auto" });
      label.style.setProperty("--letters", word.length + 1);
      badge.textContent = word.includes(" ") && source !== "abbreviation" ? "" : (BADGES[source] ?? "");
      button.dataset.source = source;
      button.ariaLabel = [word || "No suggestion", badge.textContent].filter(Boolean).join(", ");
      button.ariaDisabled = String(!word);
      button.tabIndex = word ? 0 : -1;
    });
  }

  /** Returns whether the row has such a button. */
  choose(index) {
    if (this.suggestions[index]) this.#take(this.suggestions[index], this.#place);
    return index < this.#row.children.length;
  }
}
