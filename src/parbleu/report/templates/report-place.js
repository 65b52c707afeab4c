// Where the reader is on the page: kept while it is redrawn, and across reloads and Back.

import { byId } from "./report-dom.js";

const STICKY = "nav, .choice";
const topOf = (node) => node.getBoundingClientRect().top;

// Heights change with the metric, so a place is a distance from the nearest part that is in view.
export function currentPlace() {
  const bar = document.querySelector("nav").getBoundingClientRect().bottom;
  const parts = [...document.querySelectorAll("section, figure[id], #list, footer")].filter((one) => one.offsetParent);
  const passed = parts.filter((part) => topOf(part) < bar + 100).reverse();
  const boxes = [...document.querySelectorAll("figure[id] .scrolls")];
  return {
    parts: passed.map((part) => [part.id, topOf(part)]),
    y: scrollY,
    boxes: boxes.map((box) => [box.closest("figure").id, box.scrollLeft, box.scrollTop]),
    listed: byId("list").children.length,
  };
}

export function returnTo({ parts, y, boxes }) {
  const [id, top] = parts.find(([part]) => byId(part)?.offsetParent) ?? [];
  scrollTo(0, id && y ? scrollY + topOf(byId(id)) - top : y);
  for (const [figure, ...offsets] of boxes)
    byId(figure)
      ?.querySelector(".scrolls")
      ?.scrollTo(...offsets);
}

export function jumpTo(id) {
  const target = byId(id);
  if (!target?.offsetParent) return;
  target.focus({ preventScroll: true });
  target.closest("section")?.scrollIntoView();
}

export function backToListTop() {
  if (topOf(byId("search")) < topOf(document.querySelector("nav")) + 100) byId("segments").scrollIntoView();
}

// The sticky bars and name columns can cover the focused cell without the browser noticing.
function uncover({ target }) {
  if (!target.matches(":focus-visible") || target.closest(STICKY) || target.matches("section")) return;
  const box = target.closest(".scrolls");
  if (box && box !== target) {
    const { width, height } = box.querySelector("th").getBoundingClientRect();
    box.style.scrollPadding = `${height + 4}px 4px 4px ${width + 4}px`;
  }
  target.scrollIntoView({ block: "nearest", inline: "nearest" });
}

export function watchPlace() {
  let timer;
  const save = () => history.replaceState(currentPlace(), "");
  const saveSoon = () => {
    clearTimeout(timer);
    timer = setTimeout(save, 200);
  };
  history.scrollRestoration = "manual";
  addEventListener("beforestep", save);
  for (const type of ["scroll", "step"]) addEventListener(type, saveSoon);
  addEventListener("popstate", () => clearTimeout(timer));
  addEventListener("focusin", uncover);
  const nav = document.querySelector("nav");
  new ResizeObserver(() => document.body.style.setProperty("--bar", `${nav.offsetHeight}px`)).observe(nav);
}
