// The systems on one set, best first.

import { overview, plan, underMetric } from "./report-data.js";
import { byId, element, fill, hint, note } from "./report-dom.js";
import { MOST_NAMED, baselineTag, direction, hasRuns, headingFor, markOf, rankText, someOf } from "./report-labels.js";
import { figure, nameCell } from "./report-tables.js";
import { fixed, isolated, listOf, rowCount, say, sentences } from "./report-words.js";

const LONGEST_LIST = 70; // characters

function verdict({ ranking, details, metric }) {
  const [best] = ranking.systems;
  const values = { name: isolated(best.name), metric };
  if (!ranking.pairs) {
    const [score, low, high] = [best.score, best.low, best.high].map((it) => fixed(it, ranking.decimals));
    return say("verdict.untested", { ...values, score, low, high });
  }
  if (plan.baseline !== null) {
    const [better, worse, even] = [1, -1, 0].map((lead) => ranking.systems.filter((it) => it.lead === lead).length);
    return say("verdict.baseline", { baseline: isolated(plan.baseline), metric, better, worse, even });
  }
  const level = underMetric(details.tests, metric).pairs.filter((it) => it.system === best.name && !it.lead);
  if (!level.length) return say("verdict.clear", { ...values, count: ranking.systems.length - 1 });
  const rivals = listOf(
    level.map(({ other }) => isolated(other)),
    "disjunction",
  );
  const isShort = level.length === 1 || (level.length <= MOST_NAMED && rivals.length <= LONGEST_LIST);
  return isShort
    ? say("verdict.rivals", { ...values, rivals })
    : say("verdict.many_rivals", { ...values, count: level.length });
}

// With the name that it opens with in bold.
function verdictLine(view) {
  const [text, name] = [verdict(view), isolated(view.ranking.systems[0].name)];
  const content = text.startsWith(`${name} `) ? [element("strong", {}, name), text.slice(name.length)] : text;
  return element("p", { className: "verdict" }, content);
}

function plotCells({ ticks, decimals, systems }) {
  const share = (value) => (100 * (value - ticks[0])) / (ticks.at(-1) - ticks[0]);
  const at = (className, value, ...content) => element("i", { className, style: `left: ${share(value)}%` }, content);
  const axis = element(
    "div",
    { className: "axis", ariaHidden: true },
    ticks.map((it) => at("", it, `${it}`.replace("-", "−"))),
  );
  const tracks = systems.map(({ low, high, score, runs }) => {
    const title = say("ranking.interval", { low: fixed(low, decimals), high: fixed(high, decimals) });
    const bar = at("interval", low);
    bar.style.right = `${100 - share(high)}%`;
    const properties = { className: "track", role: "img", ariaLabel: title, title };
    const rings = runs.length > 1 && runs.map(([, own]) => at("run", own));
    return element(
      "div",
      properties,
      ticks.map((tick) => at("tick", tick)),
      bar,
      rings,
      at("point", score),
    );
  });
  return [axis, ...tracks].map((drawing) => ({ drawing, className: "plot" }));
}

function rankingTable({ ranking, metric }) {
  const number = (value) => fixed(value, ranking.decimals);
  const [axis, ...tracks] = plotCells(ranking);
  const isRanked = Boolean(ranking.systems[0].rank);
  const rows = ranking.systems.map((one, place) => {
    const starts = !place || one.cluster !== ranking.systems[place - 1].cluster;
    const isBehind = isRanked ? one.rank[0] > 1 : plan.baseline !== null && !(one.lead > 0);
    const runs =
      one.sd === null ? {} : { text: number(one.sd), more: [say("ranking.runs", { count: one.runs.length })] };
    return [
      isRanked && { text: rankText(one), className: starts ? "rank starts" : "rank" },
      nameCell(one.name, { className: "name", more: [baselineTag(one.name)] }),
      {
        text: markOf(one.lead) + number(one.score),
        more: [`± ${number(one.half_width)}`],
        className: "score",
        isBest: one.is_best,
      },
      hasRuns(ranking) && { ...runs, className: "sd" },
      { ...tracks[place], className: isBehind ? "plot behind" : "plot" },
    ].filter(Boolean);
  });
  const head = [
    isRanked && { text: say("ranking.rank"), className: "rank" },
    { text: say("ranking.system"), className: "name" },
    nameCell(metric, { className: "score" }),
    hasRuns(ranking) && { text: say("ranking.sd"), className: "sd" },
    axis,
  ].filter(Boolean);
  return { id: "by-system", title: say("ranking.table", { metric }), className: "ranking", head, rows };
}

function runsTable({ ranking, metric }) {
  const rows = ranking.systems.flatMap(({ name, runs }) =>
    runs.map(([run, score]) => [nameCell(name), nameCell(run), { text: fixed(score, ranking.decimals) }]),
  );
  const head = [{ text: say("ranking.system") }, { text: say("ranking.run") }, nameCell(metric)];
  return { id: "by-run", title: say("ranking.by_run", { metric }), className: "numbers", head, rows };
}

export function drawRanking(view) {
  const { ranking, set, metric } = view;
  const heading = headingFor(say("ranking.title"), view);
  if (!ranking) return fill(byId("ranking"), heading, note(say("ranking.unscored", { metric })));
  const clusters = new Set(ranking.systems.map(({ cluster }) => cluster)).size;
  const absent = overview.systems.filter((name) => !ranking.systems.some((one) => one.name === name));
  const warnings = sentences(
    set.kind === "mean" && absent.length > 0 && say("caveat.no_mean", { systems: someOf(absent) }),
    ranking.caveat && say(`caveat.${ranking.caveat}`),
    ranking.few_runs.length > 0 && say("caveat.runs", { systems: someOf(ranking.few_runs) }),
    ranking.segments < set.segments &&
      say("caveat.missing", { metric, scored: ranking.segments, rows: rowCount(set.segments) }),
    plan.baseline !== null && !ranking.pairs && say("caveat.untested", { baseline: isolated(plan.baseline) }),
  );
  const notes = sentences(
    direction(ranking),
    say("ranking.bars"),
    hasRuns(ranking) && say("ranking.about_runs"),
    ranking.systems[0].rank && say("ranking.ranks"),
    clusters > 1 && say("ranking.lines"),
    ranking.systems.some(({ lead }) => lead) && say("tests.against", { baseline: isolated(plan.baseline) }),
    ranking.pairs > 0 && say("ranking.overlap"),
  );
  fill(
    byId("ranking"),
    heading,
    figure(rankingTable(view), verdictLine(view)),
    warnings && note(element("strong", {}, warnings)),
    note(notes, set.kind === "mean" && hint(say("ranking.of_mean"))),
    hasRuns(ranking) && figure(runsTable(view)),
  );
}
