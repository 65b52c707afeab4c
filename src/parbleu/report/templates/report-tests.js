// Each pair's test, and the account of the method at the foot of the page.

import { go } from "./report-address.js";
import { outputsOf, overview, plan, underMetric } from "./report-data.js";
import { byId, element, fill, hint, note } from "./report-dom.js";
import { classOf, headingFor, markOf } from "./report-labels.js";
import { figure, nameCell } from "./report-tables.js";
import { isolated, listOf, say, sentences, shortened, signed } from "./report-words.js";

// Finds the test of one system against another, whichever way round it was made.
function testsIn({ details, metric }) {
  const tests = new Map();
  for (const test of underMetric(details.tests, metric)?.pairs ?? []) {
    const reversed = { ...test, difference: -test.difference, low: -test.high, high: -test.low, lead: -test.lead };
    tests.set(`${test.system}\0${test.other}`, test).set(`${test.other}\0${test.system}`, reversed);
  }
  return (system, other) => tests.get(`${system?.name}\0${other?.name}`);
}

// The mean has no segments to show.
function opening({ details }, system, other) {
  const at = details.breakdown ? "ngrams" : "segments";
  return details.segments && (() => go({ a: outputsOf(system)[0], b: outputsOf(other)[0], ngram: null, at }));
}

function figuresOf(test, { decimals }) {
  const [difference, low, high] = [test.difference, test.low, test.high].map((it) => signed(it, decimals));
  return { difference, low, high, p: test.p, marked: markOf(test.lead) + difference, interval: `[${low}, ${high}]` };
}

function matrix(view) {
  const { systems } = view.ranking;
  const [testOf, short] = [testsIn(view), shortened(systems.map(({ name }) => name))];
  const cell = (system, other) => {
    const test = testOf(system, other);
    if (!test) return {};
    const { marked, interval, p } = figuresOf(test, view.ranking);
    return {
      text: marked,
      more: [interval, `p = ${p}`],
      className: classOf(test.lead),
      action: opening(view, system, other),
    };
  };
  const named = ({ name }) => nameCell(name, { short: short.get(name) });
  return {
    title: say("tests.matrix", { metric: view.metric }),
    className: "matrix",
    head: [{ text: say("ranking.system") }, ...systems.map(named)],
    rows: systems.map((system) => [named(system), ...systems.map((other) => cell(system, other))]),
    perPage: view.ranking.decimals > 2 ? 7 : 9,
  };
}

function againstBaseline(view) {
  const { systems } = view.ranking;
  const [testOf, baseline] = [testsIn(view), systems.find(({ name }) => name === plan.baseline)];
  const row = (system) => {
    const test = testOf(system, baseline);
    const { marked, interval, p } = figuresOf(test, view.ranking);
    const name = nameCell(system.name, { action: opening(view, system, baseline) });
    return [name, { text: marked, className: classOf(test.lead) }, { text: interval }, { text: p }];
  };
  return {
    title: say("tests.list", { metric: view.metric, baseline: isolated(plan.baseline) }),
    className: "numbers",
    head: [say("ranking.system"), say("tests.difference"), say("tests.interval"), "p"].map((text) => ({ text })),
    rows: systems.filter((system) => system !== baseline).map(row),
  };
}

export function drawTests(view) {
  if (!view.ranking?.pairs) return fill(byId("significance"));
  const isMatrix = plan.baseline === null;
  const notes = sentences(
    isMatrix ? say("tests.cells") : say("tests.against", { baseline: isolated(plan.baseline) }),
    say("tests.level", { alpha: plan.alpha, count: view.ranking.pairs }),
  );
  const choose = view.details.segments && hint(isMatrix ? say("tests.choose_cell") : say("tests.choose_system"));
  const table = { id: "by-pair", ...(isMatrix ? matrix(view) : againstBaseline(view)) };
  fill(byId("significance"), headingFor(say("tests.title"), view), figure(table), note(notes, choose));
}

// The test of the two systems that are open, if there is one.
export function pairVerdict(view) {
  const [a, b] = [view.a, view.b].map((name) => view.ranking?.systems.find((it) => outputsOf(it).includes(name)));
  const test = testsIn(view)(a, b);
  if (!test) return null;
  const values = { ...figuresOf(test, view.ranking), a: isolated(a.name), b: isolated(b.name), metric: view.metric };
  return note(sentences(say("pair.test", values), test.lead ? say("pair.significant") : say("pair.even")));
}

function aboutIntervals({ ranking, set }) {
  const kinds = ranking.unit.split(",");
  const units =
    set.kind === "mean"
      ? say("method.of_each_set", {
          kinds: listOf(
            kinds.map((kind) => say(`unit.${kind}`)),
            "disjunction",
          ),
        })
      : say(`count.${ranking.unit}`, { count: ranking.units });
  return sentences(
    say("method.intervals", { resamples: plan.resamples, units }),
    kinds.includes("block") && say("method.blocks"),
  );
}

export function drawMethod(view) {
  const { ranking, set, details } = view;
  const paragraph = (...content) => element("p", {}, content);
  const text = sentences(
    overview.level === "document" && say("method.whole_documents"),
    ranking?.is_given && say("method.given", { metric: view.metric }),
    ranking && aboutIntervals(view),
    ranking?.pairs > 0 && say(`test.${plan.test}`, { trials: plan.trials ?? plan.resamples }),
    ranking?.pairs > 1 && say("method.holm", { count: ranking.pairs }),
    details.breakdown && say("method.tokenizer", { name: details.breakdown.tokenizer }),
  );
  fill(
    byId("method"),
    element("h2", {}, say("method.title")),
    paragraph(text),
    set.rankings.map(({ metric, signature }) => paragraph(element("code", {}, `${metric}|${signature}`))),
    paragraph(say("method.made_by", { version: overview.version })),
  );
}
