// Typing, with or without the keys of an unfinished keypad word.

const MOST_KEYS = 64;

export class Keypad {
  /** The digits pressed for the next word. They are not in the text. */
  keys = "";
  #editor;
  #likeliest;
  #changed;
  #queue = Promise.resolve();

  /** `likeliest(keys)` resolves to the text that they stand for. */
  constructor(editor, likeliest, changed) {
    this.#editor = editor;
    this.#likeliest = likeliest;
    this.#changed = changed;
  }

  press(digit) {
    this.#inTurn(() => this.#pressed((this.keys + digit).slice(0, MOST_KEYS)));
  }

  erase(wholeWord) {
    this.#inTurn(() =>
      this.keys ? this.#pressed(wholeWord ? "" : this.keys.slice(0, -1)) : this.#editor.erase(wholeWord),
    );
  }

  /** Any other key first takes the likeliest word. */
  type(key) {
    this.#inTurn(async () => {
      const ended = await this.#finish();
      if (ended && key === " ") return;
      this.#editor.presses -= ended; // One press does both.
      this.#editor.type(key);
    });
  }

  /** Resolves when the text holds all that has been typed. */
  settled() {
    return this.#inTurn(() => this.#finish());
  }

  async #finish() {
    if (!this.keys) return false;
    const insert = await this.#likeliest(this.keys);
    if (!this.keys) return false; // A word was chosen meanwhile.
    this.keys = "";
    this.#editor.take(this.#editor.cursor, insert);
    return true;
  }

  #pressed(keys) {
    this.keys = keys;
    this.#editor.presses += 1;
    this.#changed();
  }

  /** A quick typist's next key must wait for the word before it. */
  #inTurn(step) {
    return (this.#queue = this.#queue.then(step));
  }
}
