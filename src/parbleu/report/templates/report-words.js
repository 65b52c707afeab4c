// Messages, numbers and names, in the page's language.

import { overview } from "./report-data.js";

let locale = "en";

export function speak(language) {
  locale = language;
  document.documentElement.lang = overview.tags[locale];
}

export function say(key, values = {}) {
  const entry = overview.messages[key];
  const text = (locale === "en" && values.count === 1 && entry.one) || entry[locale];
  return text.replace(/\{(\w+)\}/g, (_, name) =>
    typeof values[name] === "number" ? counted(values[name]) : values[name],
  );
}

// Chinese puts no space between sentences.
export const sentences = (...texts) => texts.filter(Boolean).join(locale === "zh" ? "" : " ");

export const listOf = (texts, type = "conjunction") =>
  locale === "zh" ? texts.join("、") : new Intl.ListFormat("en-GB", { type }).format(texts);

// Set apart, so that a name in a right-to-left script cannot reorder the sentence that it is in.
export const isolated = (name) => (/[\u0590-\u08ff\u202a-\u202e]/.test(name) ? `\u2068${name}\u2069` : name);

export const counted = (number) => number.toLocaleString("en");
export const fixed = (number, decimals = 0) => number.toFixed(decimals).replace("-", "−");
export const signed = (number, decimals = 0) => (number < 0 ? "" : "+") + fixed(number, decimals);

// Such as "998 segments". Rows are documents where those were scored whole.
export const rowCount = (count) => say(`count.${overview.level}`, { count });

export function setName({ kind, name }) {
  return kind === "set" ? name || say("sets.unnamed") : say(`sets.${kind}`);
}

// Long names without the start and the end that they all share, for where there is little room.
export function shortened(names) {
  const words = names.map((name) => name.split(/([\s._/-]+)/));
  const fewest = Math.min(...words.map(({ length }) => length));
  const isShared = (place) => words.every((own) => own.at(place) === words[0].at(place));
  let [start, end] = [0, 0];
  while (start < fewest - 1 && isShared(start)) start++;
  while (start + end < fewest - 1 && isShared(-end - 1)) end++;
  const isWorthIt = (part) => names.length > 1 && part.join("").length >= 8;
  if (!isWorthIt(words[0].slice(0, start))) start = 0;
  if (!isWorthIt(words[0].slice(words[0].length - end))) end = 0;
  const short = words.map((own) => (start ? "…" : "") + own.slice(start, own.length - end).join("") + (end ? "…" : ""));
  return new Map(names.map((name, i) => [name, short[i]]));
}
