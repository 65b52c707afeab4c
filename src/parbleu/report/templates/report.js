// Draws the view that the address names, and turns the controls into steps to other views.

import { go, viewInAddress } from "./report-address.js";
import { drawBreakdown } from "./report-breakdown.js";
import { detailsOf, outputsOf, overview, plan, systemsIn } from "./report-data.js";
import { byId, element, fill } from "./report-dom.js";
import { drawNgrams } from "./report-ngrams.js";
import { backToListTop, currentPlace, jumpTo, returnTo, watchPlace } from "./report-place.js";
import { drawRanking } from "./report-ranking.js";
import { drawSegments } from "./report-segments.js";
import { drawSets } from "./report-sets.js";
import { drawMethod, drawTests } from "./report-tests.js";
import { isolated, rowCount, say, setName, shortened, speak } from "./report-words.js";

const SCOPE = ["locale", "set", "metric"];
const LIST = ["set", "a", "b", "sort", "query", "ngram"]; // a change in these makes a new list

let drawn = {}; // the view that the page shows

function drawHeader({ details }) {
  const { systems, set_count: sets } = overview;
  const nrefs = !sets && details.breakdown?.nrefs;
  const facts = [
    sets && say("count.set", { count: sets }),
    rowCount(overview.segments),
    nrefs && (nrefs === "var" ? say("count.varying_references") : say("count.reference", { count: Number(nrefs) })),
    plan.baseline !== null && say("page.baseline", { baseline: isolated(plan.baseline) }),
  ];
  byId("title").textContent = systems.length > 1 ? say("page.title", { count: systems.length }) : systems[0];
  byId("subtitle").textContent = facts.filter(Boolean).join(" · ");
  document.title = `${byId("title").textContent} · parbleu`;
}

function drawControls(view) {
  for (const node of document.querySelectorAll("[data-say]")) node.textContent = say(node.dataset.say);
  for (const node of document.querySelectorAll("[data-label]")) node.ariaLabel = say(node.dataset.label);
  const sets = overview.set_count ? overview.sets.filter((set) => set.rankings.length) : [];
  fill(
    byId("set"),
    sets.map((set) => new Option(setName(set), set.name, false, set === view.set)),
  );
  for (const radio of byId("metric").elements) radio.checked = radio.value === view.metric;
}

function drawChoice(view) {
  const systems = systemsIn(view.set);
  const short = shortened(systems.flatMap(outputsOf));
  for (const side of ["a", "b"]) {
    const options = (system) =>
      outputsOf(system).map((name) => new Option(short.get(name), name, false, name === view[side]));
    const entry = (system) =>
      system.runs.length ? element("optgroup", { label: system.name }, options(system)) : options(system);
    fill(byId(`system-${side}`), systems.map(entry));
  }
  document.querySelector(".choice").hidden = view.sides.length < 2;
  byId("pair").hidden = !view.details.segments;
}

function draw(view, place) {
  const differs = (fields) => fields.some((field) => view[field] !== drawn[field]);
  speak(view.locale);
  if (differs(SCOPE)) {
    for (const part of [drawHeader, drawControls, drawSets, drawRanking, drawTests, drawBreakdown, drawMethod])
      part(view);
  }
  if (differs([...SCOPE, "a", "b"])) for (const part of [drawChoice, drawNgrams]) part(view);
  drawSegments(view, place?.listed);
  byId("report").hidden = false;
  for (const link of document.querySelectorAll("[data-go]")) link.hidden = !byId(link.dataset.go).offsetParent;
  drawn = view;
}

// `remembered` is the place in a view that the reader has come back to.
async function show(remembered) {
  const [view, address] = [viewInAddress(), location.hash];
  byId("report").ariaBusy = true;
  view.details = view.set === drawn.set ? drawn.details : await detailsOf(view.set);
  if (address !== location.hash) return; // a later step has overtaken this one
  const isNewList = !remembered && LIST.some((field) => view[field] !== drawn[field]);
  const place = remembered ?? { ...currentPlace(), ...(isNewList && { listed: 0 }) };
  draw(view, place);
  returnTo(place);
  if (!remembered && view.at) jumpTo(view.at);
  else if (isNewList && byId("segments").offsetParent) backToListTop();
  byId("report").ariaBusy = false;
}

function wireControls() {
  const radio = (value) => element("label", {}, element("input", { type: "radio", name: "metric", value }), value);
  fill(byId("metric"), overview.metrics.length > 1 && overview.metrics.map(radio));
  byId("metric").onchange = ({ target }) => go({ metric: target.value });
  byId("set").onchange = ({ target }) => go({ set: target.value, ngram: null });
  byId("sort").onchange = ({ target }) => go({ sort: target.value });
  byId("language").onclick = () => go({ lang: drawn.locale === "en" ? "zh" : "en" });
  for (const side of ["a", "b"])
    byId(`system-${side}`).onchange = ({ target }) => go({ a: drawn.a, b: drawn.b, [side]: target.value });
  for (const link of document.querySelectorAll("[data-go]")) link.onclick = () => go({ at: link.dataset.go });
}

// A whole search is one step back, not one for each letter.
function wireSearch() {
  let typedAt = null;
  const search = ({ target, isComposing }) => {
    if (isComposing) return;
    go({ q: target.value || null }, { replace: typedAt === location.hash });
    typedAt = location.hash;
  };
  for (const type of ["input", "compositionend"]) byId("search").addEventListener(type, search);
  byId("search").onblur = () => (typedAt = null);
  addEventListener("keydown", (event) => {
    const isTaken = event.ctrlKey || event.metaKey || event.altKey || event.target === byId("search");
    if (event.key !== "/" || isTaken || !byId("search").offsetParent) return;
    event.preventDefault();
    go({ at: "search" });
  });
}

wireControls();
wireSearch();
watchPlace();
addEventListener("step", () => show());
addEventListener("popstate", ({ state }) => show(state));
show(history.state);
