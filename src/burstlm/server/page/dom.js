// Making and moving among elements. Strings only ever become text nodes.

export const byId = (id) => document.getElementById(id);

export function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

export const counted = (count, noun) =>
  `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

/** For a button that another slides under once it has acted. A tremor must not press both. */
export const firstClick = (act) => (event) => event.detail < 2 && act();

/** Replace a list's items. If one had the focus, whatever takes its place gets it. */
export function refill(list, items, otherwise) {
  const buttons = () => [...list.querySelectorAll("button")];
  const place = buttons().indexOf(document.activeElement);
  list.replaceChildren(...items);
  if (place >= 0) (buttons()[place] ?? buttons().at(-1) ?? otherwise).focus();
}

/** Arrow keys move to the next button, or to the nearest one in the next row. */
export function moveByArrows(group) {
  group.addEventListener("keydown", (event) => {
    const buttons = [...group.querySelectorAll("button")];
    const across = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    const down = { ArrowUp: -1, ArrowDown: 1 }[event.key];
    if ((!across && !down) || event.altKey) return;
    event.preventDefault();
    if (across) {
      buttons.at((buttons.indexOf(event.target) + across) % buttons.length).focus();
      return;
    }
    const from = event.target.getBoundingClientRect();
    const distance = (button) => {
      const to = button.getBoundingClientRect();
      const rise = (to.top - from.top) * down;
      return rise > 1 ? 100 * rise + Math.abs(to.left + to.right - from.left - from.right) : 1e9;
    };
    const nearest = buttons.sort((a, b) => distance(a) - distance(b))[0];
    if (distance(nearest) < 1e9) nearest.focus();
  });
}
