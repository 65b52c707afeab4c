// Marks and phrases that several parts of the page share.

import { overview, plan } from "./report-data.js";
import { element, nameOf } from "./report-dom.js";
import { isolated, listOf, say, setName } from "./report-words.js";

export const MOST_NAMED = 4;

export const markOf = (lead) => (lead > 0 ? "▲ " : lead < 0 ? "▼ " : "");
export const classOf = (lead) => (lead > 0 ? "better" : lead < 0 ? "worse" : "even");
export const rankText = ({ rank }) => (rank ? [...new Set(rank)].join("–") : "");
export const baselineTag = (name) => name === plan.baseline && say("ranking.baseline");
export const direction = (ranking) => (ranking.sign > 0 ? say("ranking.higher") : say("ranking.lower"));
export const hasRuns = (ranking) => ranking.systems.some(({ sd }) => sd !== null);

export function someOf(names) {
  const rest = names.length - MOST_NAMED;
  return listOf([
    ...names.slice(0, MOST_NAMED).map(isolated),
    ...(rest > 0 ? [say("count.more", { count: rest })] : []),
  ]);
}

// A section's heading, with the set that it is of.
export function headingFor(title, { set }) {
  const scope = overview.set_count > 0 && element("small", {}, nameOf(setName(set)));
  return element("h2", {}, title, scope && [" ", scope]);
}
