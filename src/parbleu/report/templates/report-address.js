// The view is whatever the address says, so it can be reloaded, shared and stepped back through.

import { outputsOf, overview, plan, systemsIn, underMetric } from "./report-data.js";

const asked = () => new URLSearchParams(location.hash.slice(1));

function localeFor(wanted) {
  const languages = [wanted, overview.locale, ...navigator.languages.map((tag) => tag.split("-")[0])];
  return languages.find((one) => Object.hasOwn(overview.tags, one)) ?? "en";
}

// Unless another is asked for: the whole, or else the first that has something to compare.
function setFor(wanted) {
  const scored = overview.sets.filter((set) => set.rankings.length);
  const tests = [(set) => set.name === wanted, (set) => set.kind === "all", (set) => systemsIn(set).length > 1];
  return tests.map((test) => scored.find(test)).find(Boolean) ?? scored[0];
}

// Unless others are asked for: the best two, or the best against the baseline.
function pairFor(set, wantedA, wantedB) {
  const systems = systemsIn(set);
  const outputs = systems.flatMap(outputsOf);
  const baseline = systems.find(({ name }) => name === plan.baseline);
  const firsts = (some) => some.map((system) => outputsOf(system)[0]);
  const choose = (wanted, preferred, taken) =>
    outputs.includes(wanted) ? wanted : ([...preferred, ...outputs].find((one) => one !== taken) ?? taken);
  const a = choose(wantedA, firsts(systems.filter((one) => one !== baseline)), wantedB);
  const b = choose(wantedB, firsts(baseline ? [baseline, ...systems] : systems), a);
  return { a, b, sides: outputs.length > 1 ? ["a", "b"] : ["a"] };
}

export function viewInAddress() {
  const wanted = Object.fromEntries(asked());
  const set = setFor(wanted.set);
  const metric = overview.metrics.includes(wanted.metric) ? wanted.metric : overview.metrics[0];
  return {
    locale: localeFor(wanted.lang),
    set,
    metric,
    ranking: underMetric(set.rankings, metric),
    ...pairFor(set, wanted.a, wanted.b),
    sort: wanted.sort,
    query: wanted.q ?? "",
    ngram: wanted.ngram,
    at: wanted.at,
  };
}

// Takes a step to another view. A change to null removes it; `at` names a part to go to.
export function go(changes, { replace = false } = {}) {
  const fields = asked();
  for (const [name, value] of Object.entries({ at: null, ...changes })) {
    if (value === null) fields.delete(name);
    else fields.set(name, value);
  }
  const address = Object.assign(new URL(location), { hash: fields });
  if (replace || address.hash === location.hash) {
    history.replaceState(null, "", address);
  } else {
    dispatchEvent(new Event("beforestep"));
    history.pushState(null, "", address);
  }
  dispatchEvent(new Event("step"));
}
