// The list of segments: filtered, sorted, and shown a page at a time.

import { go } from "./report-address.js";
import { overview, underMetric } from "./report-data.js";
import { badge, button, byId, element, fill, nameOf, note, userText } from "./report-dom.js";
import { phraseIn, placesOf, underlined } from "./report-matches.js";
import { headingFor } from "./report-labels.js";
import { placesIn, rangeIn, searchFor } from "./report-search.js";
import { pairVerdict } from "./report-tests.js";
import { fixed, rowCount, say } from "./report-words.js";

const PAGE = 25;

// Each takes A's and B's scores, signed so that higher is better, and the length. Low comes first.
const SORTS = {
  gap: (a, b, length) => -Math.abs(a - b) * length,
  "a-ahead": (a, b) => b - a,
  "b-ahead": (a, b) => a - b,
  "a-worst": (a) => a,
  "a-best": (a) => -a,
  "b-worst": (_, b) => b,
  "b-best": (_, b) => -b,
  position: () => 0,
};
const SORTS_OF_ONE = { worst: SORTS["a-worst"], best: SORTS["a-best"], position: SORTS.position };

const found = window.Highlight ? new Highlight() : new Set();
CSS.highlights?.set("found", found);

// The open set's segments as one view shows them.
class Listing {
  constructor(view) {
    Object.assign(this, { view, data: view.details.segments, search: searchFor(view.query) });
    this.outputs = { a: this.data.outputs.indexOf(view.a), b: this.data.outputs.indexOf(view.b) };
    this.ngram = view.details.breakdown && view.ngram;
    this.sorts = view.sides.length > 1 ? SORTS : SORTS_OF_ONE;
    this.sort = Object.hasOwn(this.sorts, view.sort) ? view.sort : Object.keys(this.sorts)[0];
    const keyed = [...this.data.numbers.keys()]
      .filter((row) => this.passes(row))
      .map((row) => [this.sortKey(row), row]);
    this.rows = keyed.sort(([x], [y]) => x - y).map(([, row]) => row);
  }

  hypotheses(row) {
    return this.data.hypotheses ? this.view.sides.map((side) => this.data.hypotheses[row][this.outputs[side]]) : [];
  }

  // NaN where it is missing.
  score(side, row, metric = this.view.metric) {
    return underMetric(this.data.scores, metric)?.outputs[this.outputs[side]][row] ?? NaN;
  }

  gains(row) {
    return ["a", "b"].map((side) => this.view.ranking?.sign * this.score(side, row));
  }

  sortKey(row) {
    const key = this.sorts[this.sort](...this.gains(row), this.data.lengths[row]);
    return Number.isNaN(key) ? Number.MAX_VALUE : key;
  }

  passes(row) {
    const { data, ngram, search } = this;
    if (ngram && !this.hypotheses(row).some((one) => placesOf(one, ngram).length)) return false;
    if ("number" in search) return data.numbers[row] === search.number;
    if (search.id) return [data.ids, data.documents].some((ids) => ids?.[row].toLowerCase().includes(search.id));
    if (!search.pattern) return true;
    const texts = [data.sources?.[row], data.references?.[row], this.hypotheses(row).map(([text]) => text)];
    return texts.flat().some((text) => text?.normalize().search(search.pattern) >= 0);
  }

  // Some text, with what was searched for and the chosen n-gram highlighted in it.
  text(tag, content, hypothesis) {
    const node = userText(tag, content);
    const searched = this.search.pattern ? placesIn(node.textContent, this.search.pattern) : [];
    const chosen = this.ngram && hypothesis ? placesOf(hypothesis, this.ngram) : [];
    if (node.textContent) for (const place of [...searched, ...chosen]) found.add(rangeIn(node, place));
    return node;
  }

  output(side, row, hypothesis) {
    const { sides, set, metric: chosen } = this.view;
    const values = set.rankings.map(({ metric, decimals }) => {
      const score = this.score(side, row, metric);
      return element(
        metric === chosen ? "b" : "span",
        {},
        `${metric} ${Number.isNaN(score) ? "–" : fixed(score, decimals - 1)}`,
      );
    });
    const title = element(
      "h3",
      {},
      sides.length > 1 && badge(side),
      nameOf(this.view[side]),
      element("span", { className: "values" }, values),
    );
    const text =
      hypothesis &&
      (hypothesis[0].trim()
        ? this.text("p", underlined(hypothesis), hypothesis)
        : element("em", {}, say("segments.empty")));
    return element("div", { className: `side ${side}` }, title, text);
  }

  verdict(row) {
    const [a, b] = this.gains(row);
    if (this.view.sides.length < 2 || Number.isNaN(a - b)) return null;
    const values = { side: a > b ? "A" : "B", gap: fixed(Math.abs(a - b), this.view.ranking.decimals - 1) };
    return element("b", {}, a === b ? say("segments.level") : say("segments.ahead", values));
  }

  item(row) {
    const { numbers, ids, documents, labels, sources, references } = this.data;
    const facts = new Set([`#${numbers[row]}`, ids?.[row], labels?.[row], documents?.[row]].filter(Boolean));
    const given = (references?.[row] ?? []).map((text, i, all) => [
      all.length > 1 ? say("segments.numbered_reference", { number: i + 1 }) : say("segments.reference"),
      text,
    ]);
    if (sources) given.unshift([say("segments.source"), sources[row]]);
    const hypotheses = this.hypotheses(row);
    return element(
      "li",
      { value: numbers[row], tabIndex: -1 },
      element("div", { className: "about" }, userText("span", [...facts].join(" · ")), this.verdict(row)),
      given.length > 0 &&
        element(
          "dl",
          {},
          given.map(([term, text]) => [element("dt", {}, term), this.text("dd", text)]),
        ),
      element(
        "div",
        { className: "sides" },
        this.view.sides.map((side, i) => this.output(side, row, hypotheses[i])),
      ),
    );
  }

  // Returns the first of those that it adds.
  showMore(count = PAGE) {
    const start = byId("list").children.length;
    const added = this.rows.slice(start, start + count).map((row) => this.item(row));
    byId("list").append(...added);
    byId("more").hidden = start + count >= this.rows.length;
    return added[0];
  }

  // The chosen n-gram, and a way to let go of it.
  filter() {
    const phrases = this.rows
      .slice(0, 1)
      .flatMap((row) => this.hypotheses(row).map((one) => phraseIn(one, this.ngram)));
    const chip = button(
      "chip",
      () => go({ ngram: null, at: "search" }),
      say("segments.matching"),
      " ",
      userText("b", phrases.find(Boolean) ?? "…"),
    );
    return Object.assign(chip, { title: say("segments.unfilter") });
  }
}

function drawAbout(view, kept) {
  const values = { kept, rows: rowCount(view.set.segments), metric: view.set.rankings[0].metric };
  const why = view.sides.length > 1 ? say("segments.furthest_apart", values) : say("segments.worst_kept", values);
  fill(
    byId("about-segments"),
    headingFor(say(`rows.${overview.level}`), view),
    !view.details.breakdown && pairVerdict(view),
    kept < view.set.segments && note(element("strong", {}, say("segments.excerpt", values)), " ", why),
  );
  const orders = Array.from({ length: view.details.breakdown?.order ?? 0 }, (_, n) => n + 1);
  const sample = (order, text) => element("span", { className: `m${order}` }, text);
  const samples = [sample(0, say("segments.unmatched")), ...orders.map((n) => sample(n, `${n}-gram`))];
  fill(byId("key"), orders.length > 0 && [say("segments.longest"), samples.map((one) => [" ", one])]);
}

export function drawSegments(view, listed = 0) {
  found.clear();
  byId("list").replaceChildren();
  byId("segments").hidden = !view.details.segments;
  if (!view.details.segments) return;
  const listing = new Listing(view);
  const kept = listing.data.numbers.length;
  drawAbout(view, kept);
  const sortName = (key) => (key === "gap" && !view.details.breakdown ? say("sort.plain_gap") : say(`sort.${key}`));
  fill(
    byId("sort"),
    Object.keys(listing.sorts).map((key) => new Option(sortName(key), key, false, key === listing.sort)),
  );
  if (byId("search").value !== view.query) byId("search").value = view.query;
  byId("search").placeholder = say("search.hint");
  byId("count").textContent = say("segments.count", { listed: listing.rows.length, rows: rowCount(kept) });
  byId("count").dataset.query = view.query.trim();
  fill(byId("filter"), listing.ngram && listing.filter());
  byId("more").onclick = () => listing.showMore().focus();
  listing.showMore(Math.max(listed, PAGE));
}
