// A hypothesis is [text, tokens, marks], as report/html_segments.py writes it. An n-gram goes by
// its tokens' numbers, joined with "-".

import { element } from "./report-dom.js";

const SPACE = /[\p{White_Space}\x1c-\x1f]/u; // what Python splits on
const COMBINING = /^\p{M}/u;
const ORDERS = [1, 2, 3, 4];

const startsMatch = (mark, order) => mark & (1 << (order - 1));

// Where each token starts and ends in the text. A mark counts its characters, less spaces.
function spansOf([text, , marks]) {
  let end = 0;
  return marks.map((mark) => {
    while (end < text.length && SPACE.test(text[end])) end++;
    const start = end;
    for (let left = Math.floor(mark / 16); left && end < text.length; end += text.codePointAt(end) > 0xffff ? 2 : 1) {
      if (!SPACE.test(text[end])) left--;
    }
    return [start, end];
  });
}

// Calls `visit` with each clipped match: its n-gram, its order and its first token.
export function eachMatch([, tokens, marks], visit) {
  marks.forEach((mark, first) => {
    let ngram = `${tokens[first]}`;
    for (let order = 1; (mark & 15) >> (order - 1); ngram += `-${tokens[first + order++]}`) {
      if (startsMatch(mark, order)) visit(ngram, order, first);
    }
  });
}

// Where an n-gram was counted as a match: pairs of offsets in the text.
export function placesOf(hypothesis, ngram) {
  const [, tokens, marks] = hypothesis;
  const wanted = ngram.split("-").map(Number);
  const isCounted = (first) =>
    startsMatch(marks[first] & 15, wanted.length) && wanted.every((it, i) => tokens[first + i] === it);
  const firsts = [...marks.keys()].filter(isCounted);
  const spans = firsts.length ? spansOf(hypothesis) : [];
  return firsts.map((first) => [spans[first][0], spans[first + wanted.length - 1][1]]);
}

// The n-gram as this hypothesis writes it, if it matched there.
export function phraseIn(hypothesis, ngram) {
  const [place] = placesOf(hypothesis, ngram);
  return place && (hypothesis[0].slice(...place) || "␣");
}

// The text, with each token in an element that names the longest match that it is in.
export function underlined(hypothesis) {
  const [text, , marks] = hypothesis;
  if (!marks) return text;
  const longest = marks.map(() => 0);
  for (const order of ORDERS)
    marks.forEach((mark, first) => startsMatch(mark, order) && longest.fill(order, first, first + order));
  const runs = [];
  spansOf(hypothesis).forEach(([start, end], token) => {
    const [last, order] = [runs.at(-1), longest[token]];
    // A combining mark must stay in the element of its letter to be drawn on it.
    if (last && ((last.order === order && order !== 1) || COMBINING.test(text.slice(start, start + 2)))) last.end = end;
    else runs.push({ order, gap: last?.end ?? 0, start, end });
  });
  return runs.map(({ order, gap, start, end }) => [
    text.slice(gap, start),
    element("span", { className: `m${order}` }, text.slice(start, end)),
  ]);
}
