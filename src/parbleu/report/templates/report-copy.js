// A table on the clipboard: for a document or a spreadsheet, or as LaTeX. See report-tables.js.

import { overview } from "./report-data.js";
import { element } from "./report-dom.js";

const SYMBOLS = {
  "±": "$\\pm$",
  "−": "$-$",
  "–": "--",
  "≤": "$\\leq$",
  "≥": "$\\geq$",
  "▲": "$\\uparrow$",
  "▼": "$\\downarrow$",
};
const MOST_ROWS_ON_A_PAGE = 40;

const gridOf = ({ head, rows }) => [head, ...rows].map((cells) => cells.filter((cell) => !cell.drawing));
const wholeText = (cell) => [cell.text, ...(cell.more ?? [])].filter(Boolean).join(" ");

function asLatex(table) {
  const escaped = (text) => [...text].map((one) => SYMBOLS[one] ?? overview.latex[one] ?? one).join("");
  const written = (cell) => (cell.isBest ? `\\textbf{${escaped(wholeText(cell))}}` : escaped(wholeText(cell)));
  const grid = gridOf(table);
  const [head, ...rows] = grid.map((cells) => `${cells.map(written).join(" & ")} \\\\`);
  const isLong = rows.length > MOST_ROWS_ON_A_PAGE;
  const kind = isLong ? "longtable" : "tabular";
  return [
    `% Needs \\usepackage{booktabs${isLong ? ",longtable" : ""}}`,
    `\\begin{${kind}}{${grid
      .at(-1)
      .map((cell) => (cell.isName ? "l" : "r"))
      .join("")}}`,
    "\\toprule",
    head,
    isLong ? "\\midrule\n\\endhead" : "\\midrule",
    ...rows,
    "\\bottomrule",
    `\\end{${kind}}`,
  ].join("\n");
}

// A spreadsheet reads "−" as text, and would run a name that starts like a formula.
function forSpreadsheet(cell) {
  const text = wholeText(cell).replace(/\s/g, " ");
  if (!cell.isName) return text.replaceAll("−", "-");
  const harmless = /^ *[=+@-]/.test(text) ? `'${text}` : text;
  return harmless.includes('"') ? `"${harmless.replaceAll('"', '""')}"` : harmless;
}

// It has no colours, so it takes those of the document that it lands in.
function asHtml(table) {
  const written = (cell, isHead) => {
    const text = cell.isName ? wholeText(cell) : forSpreadsheet(cell);
    const node = element(isHead ? "th" : "td", {}, cell.isBest ? element("b", {}, text) : text);
    if (cell.isName || Number.isNaN(Number(text))) node.setAttribute("style", 'mso-number-format:"\\@"'); // text, to Excel
    return node;
  };
  const rows = gridOf(table).map((cells, row) =>
    element(
      "tr",
      {},
      cells.map((cell) => written(cell, row === 0)),
    ),
  );
  return element("table", {}, rows).outerHTML;
}

// The newer clipboard API is withheld from pages that are served without TLS, or framed.
function put(forms) {
  const write = (event) => {
    for (const [type, text] of Object.entries(forms)) event.clipboardData.setData(type, text);
    event.preventDefault();
  };
  document.addEventListener("copy", write);
  const isCopied = document.execCommand("copy");
  document.removeEventListener("copy", write);
  return isCopied;
}

export function copyAsShown(table) {
  const lines = gridOf(table).map((cells) => cells.map(forSpreadsheet).join("\t"));
  return put({ "text/html": asHtml(table), "text/plain": lines.join("\n") });
}

export const copyAsLatex = (table) => put({ "text/plain": asLatex(table) });
