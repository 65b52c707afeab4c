// Where a set's scores come from: precisions, lengths, and rare and common words.

import { systemsIn, underMetric } from "./report-data.js";
import { byId, element, fill, note } from "./report-dom.js";
import { headingFor } from "./report-labels.js";
import { figure, nameCell } from "./report-tables.js";
import { counted, fixed, rowCount, say, sentences, shortened, signed } from "./report-words.js";

const FULL_SHADE = 0.15; // a cell is darkest when it is 15% from its column's median

// `styled` takes a value, its column's values and the column's number, and adds to the cell.
function tableOf(view, { rows, decimals }, head, styled) {
  const order = [...(view.ranking?.systems ?? []), ...systemsIn(view.set)].map(({ name }) => name);
  const short = shortened(rows.map(([name]) => name));
  const columns = decimals.map((_, n) => rows.map(([, values]) => values[n]));
  const cell = (value, n) => ({ text: fixed(value, decimals[n]), ...styled(value, columns[n], n) });
  return {
    className: "numbers",
    head: [{ text: say("ranking.system") }, ...head],
    rows: rows
      .toSorted(([x], [y]) => order.indexOf(x) - order.indexOf(y))
      .map(([name, values]) => [nameCell(name, { short: short.get(name) }), ...values.map(cell)]),
  };
}

// `least` keeps a column of values near 0 from looking dramatic.
const shading = (sign, least) => (value, column) => {
  const sorted = column.map((one) => sign * one).sort((x, y) => x - y);
  const median = (sorted[sorted.length >> 1] + sorted[(sorted.length - 1) >> 1]) / 2;
  const lead = (sign * value - median) / Math.max(FULL_SHADE * Math.abs(median), least);
  return {
    className: lead < 0 ? "shaded below" : "shaded",
    style: `--shade: ${Math.min(Math.abs(lead), 1).toFixed(2)}`,
    isBest: sign * value === sorted.at(-1) && sorted[0] < sorted.at(-1),
  };
};

function precisions(view, data) {
  const orders = data.decimals.length - 2;
  const titles = Array.from({ length: orders }, (_, n) => say("ngrams.order", { n: n + 1 }));
  const head = [...titles, say("breakdown.penalty"), say("breakdown.ratio")].map((text) => ({ text }));
  const meter = (value, _, n) => (n < orders ? { className: "meter", style: `--value: ${value}%` } : {});
  return figure({
    id: "by-order",
    title: say("breakdown.precisions"),
    ...tableOf(view, data, head, meter),
    perPage: 8,
  });
}

const sized = (text, size) => ({ text, more: [`n = ${counted(size)}`] });

// Scores on parts of the set. `by` is "length" or "label".
function scoresBy(by, view, data) {
  const head = data.bands.map((band, n) => ({ ...sized(band, data.sizes[n]), isName: by === "label" }));
  const styled = shading(view.ranking.sign, 10 ** (2 - view.ranking.decimals));
  const table = figure({
    id: `by-${by}`,
    title: say(by === "label" ? "breakdown.by_label" : "breakdown.by_length", { metric: view.metric }),
    ...tableOf(view, data, head, styled),
    perPage: 8,
  });
  return [table, data.count > head.length && note(say("breakdown.largest_labels", { count: head.length }))];
}

function bandName([least, most], written, between) {
  if (least === null) return `≤${written(most)}`;
  if (most === null) return `≥${written(least)}`;
  return least === most ? written(least) : between(written(least), written(most));
}

function byFrequency(view, data) {
  const head = data.bands.map((band, n) =>
    sized(
      bandName(band, counted, (x, y) => `${x}–${y}`),
      data.sizes[n],
    ),
  );
  return figure({
    id: "by-frequency",
    title: say("breakdown.by_frequency"),
    ...tableOf(view, data, head, shading(1, 1)),
  });
}

function byDifference(view, data) {
  const between = (least, most) => say("breakdown.range", { least, most });
  const head = data.bands.map((band) => ({ text: bandName(band, (it) => (it ? signed(it) : "0"), between) }));
  const most = Math.max(1, ...data.rows.flatMap(([, counts]) => counts));
  const bar = (value, _, n) => ({
    className: data.bands[n][0] === 0 ? "bar level" : "bar",
    style: `--value: ${value / most}`,
  });
  const table = tableOf(view, data, head, bar);
  return figure({
    ...table,
    id: "by-difference",
    title: say("breakdown.by_difference"),
    className: "numbers histogram",
  });
}

export function drawBreakdown(view) {
  const { breakdown } = view.details;
  if (!breakdown) return fill(byId("breakdown"));
  const own = underMetric(breakdown.metrics, view.metric);
  const systems = systemsIn(view.set);
  const sample = { sampled: breakdown.sampled, rows: rowCount(view.set.segments) };
  const about = (text) =>
    note(
      sentences(text, breakdown.nrefs !== "1" && say("breakdown.first_reference")),
      sample.sampled < view.set.segments && [" ", element("strong", {}, say("breakdown.sampled", sample))],
    );
  const hasRuns = systems.some(({ sd }) => sd !== null);
  const notes = sentences(systems.length > 1 && say("breakdown.shading"), hasRuns && say("breakdown.runs"));
  fill(
    byId("breakdown"),
    headingFor(say("breakdown.title"), view),
    notes && note(notes),
    own?.precisions && precisions(view, own.precisions),
    own && scoresBy("length", view, own.by_length),
    own?.by_label && scoresBy("label", view, own.by_label),
    breakdown.by_frequency.bands.length > 0 && [
      byFrequency(view, breakdown.by_frequency),
      about(say("breakdown.about_frequency")),
    ],
    byDifference(view, breakdown.by_difference),
    about(say("breakdown.about_difference")),
  );
}
