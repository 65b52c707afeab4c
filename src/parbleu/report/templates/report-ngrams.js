// The n-grams that one of two systems matches and the other misses.

import { go } from "./report-address.js";
import { badge, byId, element, fill, hint, nameOf, note } from "./report-dom.js";
import { eachMatch, phraseIn } from "./report-matches.js";
import { headingFor } from "./report-labels.js";
import { figure, nameCell } from "./report-tables.js";
import { pairVerdict } from "./report-tests.js";
import { rowCount, say } from "./report-words.js";

const NGRAMS_A_LIST = 6;

// For each n-gram that either matches: how often each does, and a hypothesis to quote it from.
function tallied({ a, b, details: { segments } }) {
  const entries = new Map();
  for (const [side, name] of Object.entries({ a, b })) {
    const output = segments.outputs.indexOf(name);
    for (const { [output]: hypothesis } of segments.hypotheses) {
      eachMatch(hypothesis, (ngram, order) => {
        let entry = entries.get(ngram);
        if (!entry) entries.set(ngram, (entry = { ngram, order, hypothesis, a: 0, b: 0 }));
        entry[side]++;
      });
    }
  }
  return [...entries.values()].filter((entry) => entry.a !== entry.b);
}

let latestTally = {};
function differing(view) {
  const { details, a, b } = view;
  if (latestTally.details !== details || latestTally.a !== a || latestTally.b !== b)
    latestTally = { details, a, b, entries: tallied(view) };
  return latestTally.entries;
}

function leadsOf(view, side, other) {
  // By the plain difference, every list would begin with "the" and a comma.
  const lopsidedness = (entry) => (entry[side] - entry[other]) / Math.sqrt(entry.a + entry.b);
  const ahead = differing(view).filter((entry) => entry[side] > entry[other]);
  return Array.from({ length: view.details.breakdown.order }, (_, n) =>
    ahead
      .filter(({ order }) => order === n + 1)
      .sort((x, y) => lopsidedness(y) - lopsidedness(x))
      .slice(0, NGRAMS_A_LIST),
  );
}

// The orders stand side by side, each with its n-grams and both systems' counts.
function leadsFigure(view, side, other) {
  const lists = leadsOf(view, side, other).filter(({ length }) => length);
  const heading = element("h3", {}, badge(side), nameOf(view[side]));
  if (!lists.length) return element("figure", {}, element("figcaption", {}, heading), note(say("ngrams.none")));
  const counts = (of) => [side, other].map((one) => ({ text: of(one), className: one === side ? "ours" : "theirs" }));
  const cells = (entry) => {
    if (!entry) return [{}, {}, {}];
    const action = () => go({ ngram: entry.ngram, q: null, sort: `${side}-ahead`, at: "segments" });
    return [nameCell(phraseIn(entry.hypothesis, entry.ngram), { action }), ...counts((one) => `${entry[one]}`)];
  };
  const table = {
    id: `leads-${side}`,
    title: say("ngrams.table", { side: side.toUpperCase() }),
    className: "leads",
    head: lists.flatMap(([{ order }]) => [
      { text: say("ngrams.order", { n: order }) },
      ...counts((one) => one.toUpperCase()),
    ]),
    rows: Array.from({ length: Math.max(...lists.map(({ length }) => length)) }, (_, i) =>
      lists.flatMap((list) => cells(list[i])),
    ),
  };
  return figure(table, heading);
}

export function drawNgrams(view) {
  const { breakdown, segments } = view.details;
  if (!breakdown || view.sides.length < 2) return fill(byId("ngrams"));
  const excerpt = { kept: segments.numbers.length, rows: rowCount(view.set.segments) };
  fill(
    byId("ngrams"),
    headingFor(say("ngrams.title"), view),
    pairVerdict(view),
    note(
      say("ngrams.about"),
      hint(say("ngrams.choose")),
      excerpt.kept < view.set.segments && [" ", element("strong", {}, say("ngrams.excerpt", excerpt))],
    ),
    leadsFigure(view, "a", "b"),
    leadsFigure(view, "b", "a"),
  );
}
