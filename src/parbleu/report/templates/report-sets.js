// Systems against sets.

import { go } from "./report-address.js";
import { overview, plan, underMetric } from "./report-data.js";
import { byId, element, fill, hint, note } from "./report-dom.js";
import { baselineTag, classOf, direction, hasRuns, markOf, rankText, someOf } from "./report-labels.js";
import { figure, nameCell } from "./report-tables.js";
import { fixed, isolated, say, sentences, setName, shortened } from "./report-words.js";

function setCell(ranking, name) {
  const one = ranking?.systems.find((system) => system.name === name);
  if (!one) return {};
  const number = (value) => fixed(value, ranking.decimals);
  const isFirst = one.rank?.[0] === 1 && ranking.systems.some(({ rank }) => rank[0] > 1);
  return {
    text: markOf(one.lead) + number(one.score),
    more: [
      `± ${number(one.half_width)}${one.rank ? ` (${rankText(one)})` : ""}`,
      one.sd !== null && say("ranking.with_sd", { sd: number(one.sd) }),
    ],
    isBest: one.is_best,
    className: isFirst ? "first" : one.lead ? classOf(one.lead) : "",
  };
}

// As in the command's table, whichever are more go down the page.
function setsTable(view, sets, rankings) {
  const placeOf = (name) => rankings[0]?.systems.findIndex((one) => one.name === name) ?? -1;
  const coverage = (name) => rankings.filter((it) => it?.systems.some((one) => one.name === name)).length;
  const names = overview.systems.toSorted((x, y) => coverage(y) - coverage(x) || placeOf(x) - placeOf(y));
  const short = shortened(names);
  const isWide = names.length <= sets.length;
  const systemCells = names.map((name) => nameCell(name, { more: [baselineTag(name)], short: short.get(name) }));
  const setCells = sets.map((set) =>
    nameCell(setName(set), {
      className: set === view.set ? "current" : "",
      action: () => go({ set: set.name, ngram: null, at: "ranking" }),
    }),
  );
  const cells = rankings.map((ranking) => names.map((name) => setCell(ranking, name)));
  return {
    id: "by-set",
    title: say("sets.table", { metric: view.metric }),
    className: "numbers sets",
    head: isWide ? [{ text: say("sets.one") }, ...systemCells] : [{ text: say("ranking.system") }, ...setCells],
    rows: isWide
      ? setCells.map((cell, set) => [cell, ...cells[set]])
      : systemCells.map((cell, system) => [cell, ...cells.map((own) => own[system])]),
    perPage: 9,
  };
}

export function drawSets(view) {
  if (!overview.set_count) return fill(byId("sets"));
  const sets = overview.sets.filter((set) => set.rankings.length);
  const rankings = sets.map((set) => underMetric(set.rankings, view.metric));
  const scored = rankings.filter(Boolean);
  const listed = overview.sets.filter(({ kind }) => kind === "set").length;
  const hasMean = sets[0].kind === "mean" && rankings[0];
  const untestable = sets.filter((_, n) => ["units", "trials"].includes(rankings[n]?.caveat));
  const hasGaps = rankings.some((it) => (it?.systems.length ?? 0) < overview.systems.length);
  const notes = sentences(
    direction(scored[0]),
    say("sets.interval"),
    overview.systems.length > 1 && say("sets.best"),
    scored.some((it) => it.systems[0].rank) && say("sets.ranks"),
    plan.baseline !== null && say("tests.against", { baseline: isolated(plan.baseline) }),
    scored.some(hasRuns) && say("sets.sd"),
    hasMean ? say("sets.about_mean") : say("sets.no_mean"),
    sets.some(({ kind }) => kind === "all") && say("sets.about_all"),
    hasGaps && say("sets.gaps"),
  );
  fill(
    byId("sets"),
    element("h2", {}, say("sets.title")),
    note(hint(say("sets.choose"))),
    listed < overview.set_count &&
      note(element("strong", {}, say("sets.largest", { listed, count: overview.set_count }))),
    figure(setsTable(view, sets, rankings)),
    untestable.length > 0 &&
      note(element("strong", {}, say("sets.untestable", { sets: someOf(untestable.map(setName)) }))),
    note(notes),
  );
}
