// Why each word was suggested: a bar of shares, and the same in words.

import { byId, counted, firstClick, make, refill } from "./dom.js";

const PARTS = {
  ngram: "the words before",
  classes: "similar words",
  history: "this text",
  neighbours: "similar texts",
  profile: "my words",
};
const SPECIAL = {
  typo: "One slip away from what you typed.",
  abbreviation: "One of your abbreviations.",
  "word list": "From the word list.",
};

function percent(share) {
  const options = { style: "percent", maximumSignificantDigits: share < 0.01 ? 1 : 2 };
  return share < 1e-4 ? "<0.01%" : share.toLocaleString("en", options);
}

const times = (count) => (count === 1 ? "once" : counted(count, "time"));

function swatch(part, share = 0) {
  const element = make("i");
  element.style.setProperty("--colour", `var(--${part})`);
  element.style.flexGrow = 100 * share;
  return element;
}

function inWords(reason, parts) {
  const largest = parts.toSorted((a, b) => reason[b] - reason[a]).slice(0, 2);
  const shares = largest.map((part) => `${percent(reason[part])} from ${PARTS[part]}`);
  const uses = [
    reason.uses_in_document && `Used ${times(reason.uses_in_document)} here.`,
    reason.uses_in_profile && `Learned ${times(reason.uses_in_profile)}.`,
  ];
  return [shares.length && `${shares.join(", ")}.`, ...uses].filter(Boolean).join(" ");
}

export function showReasons(suggestions, reasons, block) {
  const items = suggestions.map(({ word, source, probability }, index) => {
    const reason = reasons[index];
    const parts = Object.keys(PARTS).filter((part) => reason[part] >= 0.01);
    const item = make(
      "li",
      {},
      make("p", { className: "title" }, make("b", { dir: "auto" }, word), make("span", {}, percent(probability))),
      make("p", { className: "bar" }, ...parts.map((part) => swatch(part, reason[part]))),
      make("p", { className: "note" }, SPECIAL[source] ?? inWords(reason, parts)),
    );
    if (source !== "abbreviation") {
      item.append(make("button", { ariaLabel: `Block ${word}`, onclick: firstClick(() => block(word)) }, "Block"));
    }
    return item;
  });
  refill(byId("reasons"), items, byId("text"));
}

byId("legend").append(
  ...Object.entries(PARTS).map(([part, name]) => make("li", {}, swatch(part), name)),
);
