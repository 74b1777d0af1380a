"use strict";

const PAGE = 15;
const DF = 1;
const PNG_WIDTH = 1900;
const find = (selector) => document.querySelector(selector);
const { headings, rows, total } = JSON.parse(find("#data").textContent);
const collator = new Intl.Collator();
let sorted = { column: headings.length - 1, sign: -1 };
let first = 0;

function shown(value) {
  if (value === null) return "–";
  if (typeof value === "string") return value;
  if (Number.isInteger(value)) return value.toLocaleString("en");
  return Math.abs(value) < 1e-4 ? value.toExponential(1) : String(value);
}

function sortBy(column) {
  const sign = column === sorted.column ? -sorted.sign : column === 0 ? 1 : -1;
  sorted = { column, sign };
  rows.sort(({ [column]: x }, { [column]: y }) => {
    if (x === null || y === null) return (x === null) - (y === null);
    return sign * (column === 0 ? collator.compare(x, y) : x - y);
  });
  show(0);
}

function matching() {
  const query = find("#search").value.trim().toLowerCase();
  const least = Number(find("#least").value);
  const found = rows.filter((row) => row[DF] >= least && row[0].toLowerCase().includes(query));
  const isExact = (row) => row[0].toLowerCase() === query;
  return [...found.filter(isExact), ...found.filter((row) => !isExact(row))];
}

function show(start) {
  first = start;
  const found = matching();
  const body = find("#words tbody");
  body.replaceChildren();
  for (const row of found.slice(first, first + PAGE)) {
    const line = body.insertRow();
    for (const value of row) line.insertCell().textContent = shown(value);
    line.cells[0].className = "text";
  }
  [...find("#words thead tr").cells].forEach((cell, column) => {
    const direction = sorted.sign > 0 ? "ascending" : "descending";
    cell.setAttribute("aria-sort", column === sorted.column ? direction : "none");
  });
  const last = Math.min(first + PAGE, found.length);
  const range = last ? `${shown(first + 1)} to ${shown(last)} of ${shown(found.length)}` : "No match";
  const limit = total > rows.length ? `. Only the ${shown(rows.length)} most widespread are here.` : "";
  find("#status").textContent = range + limit;
  find("#previous").disabled = first === 0;
  find("#next").disabled = last === found.length;
}

function asPng(image) {
  const canvas = document.createElement("canvas");
  canvas.width = PNG_WIDTH;
  canvas.height = (PNG_WIDTH * image.naturalHeight) / image.naturalWidth;
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
  return canvas.toDataURL();
}

headings.forEach((heading, column) => {
  const cell = find("#words thead tr").appendChild(document.createElement("th"));
  const button = cell.appendChild(document.createElement("button"));
  cell.className = column === 0 ? "text" : "";
  button.textContent = heading;
  button.addEventListener("click", () => sortBy(column));
});
find("#search").addEventListener("input", () => show(0));
find("#least").addEventListener("input", () => show(0));
find("#previous").addEventListener("click", () => show(first - PAGE));
find("#next").addEventListener("click", () => show(first + PAGE));
for (const figure of document.querySelectorAll("figure")) {
  const image = figure.querySelector("img");
  const [svg, png] = figure.querySelectorAll("a");
  svg.href = image.src;
  png.addEventListener("click", () => (png.href = asPng(image)));
}
show(0);
