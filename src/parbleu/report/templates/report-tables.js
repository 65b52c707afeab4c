// Every table is described once, and drawn, printed and copied from that description:
//   table: { id, title, className, head: [cell], rows: [[cell]], perPage }
//   cell:  { text, short, more: [smaller lines], isName, isBest, className, style, action, drawing }
// `isName` marks users' text. A `drawing` is not copied. `perPage` columns fit on paper.

import { copyAsLatex, copyAsShown } from "./report-copy.js";
import { button, element, nameOf } from "./report-dom.js";
import { say } from "./report-words.js";

const MOST_ROWS_IN_FULL = 25; // a longer table scrolls under its headings
const ARROWS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };

export const nameCell = (text, more = {}) => ({ text, isName: true, ...more });

function drawnCell(cell, isHead) {
  const shown = cell.short ?? cell.text ?? "";
  const content = cell.drawing ?? [
    cell.isName ? nameOf(shown) : element("span", {}, shown),
    cell.more?.filter(Boolean).map((line) => [" ", element("small", {}, line)]),
  ];
  const tag = (isHead || cell.isName) && !cell.drawing ? "th" : "td";
  const node = element(tag, {}, cell.action ? button("", cell.action, content) : content);
  if (tag === "th") node.scope = isHead ? "col" : "row";
  if (shown !== (cell.text ?? "")) node.title = cell.text;
  if (cell.style) node.style.cssText = cell.style;
  node.className = [cell.className, cell.isBest && "best"].filter(Boolean).join(" ");
  return node;
}

function drawnTable({ title, className, head, rows }) {
  const row = (cells, isHead) =>
    element(
      "tr",
      {},
      cells.map((cell) => drawnCell(cell, isHead)),
    );
  const body = element(
    "tbody",
    {},
    rows.map((cells) => row(cells, false)),
  );
  return element("table", { className, ariaLabel: title }, element("thead", {}, row(head, true)), body);
}

// A table is one stop for Tab, and the arrow keys move within it.
function wireArrows(table) {
  const buttons = [...table.querySelectorAll("button")];
  let current = table.querySelector(".current button") ?? buttons[0];
  for (const one of buttons) one.tabIndex = one === current ? 0 : -1;
  table.addEventListener("focusin", ({ target }) => {
    current.tabIndex = -1;
    current = Object.assign(target, { tabIndex: 0 });
  });
  table.addEventListener("keydown", (event) => {
    const step = !event.altKey && !event.metaKey && ARROWS[event.key];
    let cell = event.target.closest("td, th");
    while (step && cell) {
      event.preventDefault();
      cell = table.rows[cell.parentNode.rowIndex + step[0]]?.cells[cell.cellIndex + step[1]];
      const next = cell?.querySelector("button");
      if (next) return next.focus({ preventScroll: true });
    }
  });
}

// Paper does not scroll: a wide table is printed in parts, each with the names.
function printedParts(table) {
  const columns = table.head.length - 1;
  const parts = Math.ceil(columns / (table.perPage ?? columns));
  const size = Math.ceil(columns / parts);
  return Array.from({ length: parts > 1 ? parts : 0 }, (_, part) => {
    const slice = (cells) => [cells[0], ...cells.slice(1 + part * size, 1 + (part + 1) * size)];
    const drawn = drawnTable({ ...table, head: slice(table.head), rows: table.rows.map(slice) });
    return element("div", { className: "card on-paper" }, drawn);
  });
}

function copyButton(key, copy, table) {
  const node = button("quiet", null, say(`copy.${key}`));
  Object.assign(node, { ariaLive: "polite", title: say(`copy.${key}_about`, { title: table.title }) });
  node.onclick = () => {
    node.textContent = copy(table) ? say("copy.done") : say("copy.refused");
    setTimeout(() => (node.textContent = say(`copy.${key}`)), 1500);
  };
  return node;
}

export function figure(table, heading = element("h3", {}, table.title)) {
  const drawn = drawnTable(table);
  const parts = printedParts(table);
  const box = element("div", { className: "card scrolls" }, drawn);
  box.classList.toggle("on-screen", parts.length > 0);
  box.classList.toggle("long", table.rows.length > MOST_ROWS_IN_FULL && table.className !== "ranking");
  if (drawn.querySelector("button")) wireArrows(drawn);
  else Object.assign(box, { tabIndex: 0, role: "group", ariaLabel: table.title });
  const tools = [copyButton("table", copyAsShown, table), copyButton("latex", copyAsLatex, table)];
  const caption = element("figcaption", {}, heading, element("span", { className: "tools" }, tools));
  return element("figure", { id: table.id }, caption, box, parts);
}
