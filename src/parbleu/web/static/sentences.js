// The Sentences view. It sends the text as it stands, and shows what comes back.
import { remark, setValue } from "./remarks.js";
import { byId, data, fromTemplate, locale, say } from "./words.js";

const view = byId("sentences-view");
const settings = byId("sentence-settings");
const hypothesis = byId("hypothesis");
const references = () => [...byId("references").querySelectorAll("textarea")];
const texts = () => [hypothesis, ...references()].map((box) => box.value);

let isAsking = false;
let isStale = false;
let scoreAsFiles;

export function start(onLines) {
  scoreAsFiles = onLines;
  view.addEventListener("input", (event) => event.isComposing || update());
  view.addEventListener("compositionend", update);
  view.addEventListener("click", onClick);
  settings.addEventListener("submit", (event) => event.preventDefault());
  settings.addEventListener("reset", () => setTimeout(update));
  fill(data.examples.precisions[0]);
}

export function refresh() {
  numberReferences();
  update();
}

/** One request at a time, and then one more if the text has moved on. */
async function update() {
  isStale = true;
  if (isAsking) return;
  isAsking = true;
  view.ariaBusy = "true";
  while (isStale) {
    isStale = false;
    show(await ask());
  }
  isAsking = false;
  view.ariaBusy = "false";
}

async function ask() {
  const [first, ...others] = texts();
  const choices = { ...Object.fromEntries(new FormData(settings)), hypothesis: first, references: others, locale };
  try {
    return await (await fetch("/sentence", { method: "POST", body: JSON.stringify(choices) })).json();
  } catch {
    return { remarks: [{ kind: "error", text: say("page.stopped") }] };
  }
}

function show({ score, html = "", remarks }) {
  const focused = document.activeElement.id;
  byId("answer").innerHTML = html;
  if (document.activeElement === document.body) byId(focused)?.focus({ preventScroll: true });
  byId("no-answer").hidden = Boolean(html);
  byId("no-answer").textContent = say(remarks.length ? "page.no_score" : "page.waiting_for_text");
  byId("running-score").textContent = score ? `BLEU ${score}` : "";
  const shown = [...remarks, ...aboutLines()].map((one) => remark(one, (name) => settings.elements[name]));
  view.querySelector(".remarks").replaceChildren(...shown);
  showLesson();
}

function aboutLines() {
  const filled = texts().filter((text) => text.trim());
  const counts = new Set(filled.map((text) => text.trimEnd().split("\n").length));
  const [count] = counts;
  if (counts.size > 1 || count < 2 || filled.length < 2 || !hypothesis.value.trim()) return [];
  const actions = { [say("page.line_by_line")]: () => scoreAsFiles(filled, new FormData(settings)) };
  return [{ kind: "notice", text: say("page.several_lines", { count }), actions }];
}

/** An example's lesson stays until its references are changed, so that the reader can try it out. */
function showLesson() {
  const name = view.querySelector("[data-example][aria-pressed=true]")?.dataset.example;
  const isKept = name && JSON.stringify(texts().slice(1)) === JSON.stringify(data.examples[name][0].slice(1));
  if (!isKept) press(null);
  byId("lesson").hidden = !isKept;
  byId("lesson").textContent = isKept ? say(`page.lesson.${name}`) : "";
}

function press(example) {
  for (const chip of view.querySelectorAll("[data-example]")) chip.ariaPressed = chip.dataset.example === example;
}

function onClick({ target }) {
  const button = target.closest("button");
  if (!button) return;
  const { example, convention, copy } = button.dataset;
  if (example) showExample(example);
  else if (convention !== undefined) setValue(settings.elements.convention, convention);
  else if (copy) navigator.clipboard.writeText(byId(copy).textContent).then(() => (button.textContent = say("page.copied")));
  else if (button.id === "add-reference") addReference("").focus();
  else if (button.id === "clear") clear();
  else if (button.matches(".remove")) removeReference(button.parentElement);
}

function showExample(name) {
  const [example, choices] = data.examples[name];
  fill(example);
  settings.reset();
  for (const [control, value] of Object.entries(choices)) settings.elements[control].value = value;
  press(name);
  update();
}

function clear() {
  fill(["", ""]);
  if (!byId("lesson").hidden) settings.reset(); // they were the example's
  hypothesis.focus();
  update();
}

function fill([first, ...others]) {
  hypothesis.value = first;
  byId("references").replaceChildren();
  others.forEach(addReference);
}

function addReference(text) {
  const box = byId("references").appendChild(fromTemplate("reference")).querySelector("textarea");
  box.value = text;
  numberReferences();
  return box;
}

function removeReference(row) {
  row.remove();
  byId("add-reference").focus();
  refresh();
}

function numberReferences() {
  const rows = [...byId("references").children];
  rows.forEach((row, index) => {
    const name = rows.length > 1 ? say("page.numbered_reference", { number: index + 1 }) : say("page.role.reference");
    row.querySelector("span").textContent = name;
    Object.assign(row.querySelector(".remove"), { ariaLabel: say("page.remove", { name }), hidden: rows.length < 2 });
  });
}
