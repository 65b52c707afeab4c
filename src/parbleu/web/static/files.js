// The Files view: the files that were added, and what the jobs make of them.
import { run } from "./jobs.js";
import { remark, setValue } from "./remarks.js";
import { Upload } from "./upload.js";
import { byId, data, element, say } from "./words.js";

const PAUSE_MS = 150; // for more files, or more typing
const MOST_KEYS_OFFERED = 3;
const RESULTS = ["scores", "downloads", "comparison"];
const FRESH = { hidden: false, inert: false };
const view = byId("files-view");
const settings = byId("file-settings");
const general = byId("results").querySelector(".remarks");
const zoneOf = (role) => view.querySelector(`[data-zone=${role}]`);

let uploads = [];
let work = new AbortController();
let jobsUnderWay = new Set();
let timer;

export function start() {
  view.querySelectorAll("[data-zone]").forEach(listenForFiles);
  for (const type of ["dragover", "drop"]) {
    // A file that misses its zone would take the page's place.
    addEventListener(type, (event) => event.dataTransfer.types.includes("Files") && event.preventDefault());
  }
  settings.addEventListener("input", ({ target }) => update(keepPairingsApart(target)));
  settings.addEventListener("submit", (event) => event.preventDefault());
  settings.addEventListener("reset", () => update());
  byId("table").onclick = () => perform("table", (file) => link(element("a"), file).click());
  byId("report").onclick = () => perform("report", offerReport, "text/html");
}

export function refresh() {
  for (const upload of uploads) if (upload.error) upload.read(); // to get the error in the new language
  for (const role of ["reference", "system"]) zoneOf(role).lastElementChild.replaceChildren();
  update();
}

/** Replaces the files and settings with the text and settings of the Sentences view. */
export async function useLines([hypothesis, ...references], choices) {
  uploads.forEach(remove);
  settings.reset();
  for (const [name, value] of choices) setValue(settings.elements[name], value);
  const nameOf = (index) => say("page.numbered_reference", { number: index + 1 });
  await add(references.map((text, index) => new File([text], `${nameOf(index)}.txt`)), "reference");
  await add([new File([hypothesis], `${say("page.hypothesis")}.txt`)], "system");
}

function listenForFiles(zone) {
  const picker = zone.querySelector("[type=file]");
  picker.onchange = () => add([...picker.files], zone.dataset.zone).then(() => (picker.value = ""));
  zone.ondragover = () => zone.classList.add("targeted");
  zone.ondragleave = () => zone.classList.remove("targeted");
  zone.ondrop = ({ dataTransfer }) => {
    zone.classList.remove("targeted");
    add([...dataTransfer.files], zone.dataset.zone);
  };
}

async function add(files, role) {
  const told = [];
  view.ariaBusy = "true";
  for (const file of files) told.push(await addOne(file, role));
  zoneOf(role).lastElementChild.replaceChildren(...told.filter(Boolean).map((one) => remark(one)));
  update();
}

/** Returns what the user should be told. A file that comes again has most likely been mended. */
async function addOne(file, role) {
  const { name } = file;
  const earlier = uploads.find((one) => one.zone === role && one.file.name === name);
  const others = uploads.filter((one) => one !== earlier);
  const bytes = others.reduce((sum, one) => sum + one.file.size, file.size);
  if (bytes > data.limits.megabytes * 2 ** 20 || others.length >= data.limits.files) {
    return { kind: "error", text: say("page.too_large", { name, ...data.limits }) };
  }
  // A copy, since a browser will not send a file that has changed since it was chosen.
  const content = await file.arrayBuffer().catch(() => null);
  if (!content) return { kind: "error", text: say("page.unreadable", { name }) };
  if (earlier) remove(earlier);
  adopt(new Upload(new File([content], unusedName(name)), role, update));
  if (!earlier) return null;
  const keepBoth = () => add([new File([earlier.file], unusedName(name))], role);
  return { kind: "notice", text: say("page.replaced", { name }), actions: { [say("page.keep_both")]: keepBoth } };
}

function unusedName(name) {
  let unused = name;
  for (let copy = 2; uploads.some((one) => one.file.name === unused); copy++) {
    unused = name.replace(/(?=\.|$)/, ` (${copy})`);
  }
  return unused;
}

function adopt(upload) {
  uploads.push(upload);
  zoneOf(upload.zone).querySelector(".uploads").append(upload.root);
  upload.root.querySelector(".remove").onclick = () => {
    remove(upload);
    if (!uploads.length) forgetPairing();
    zoneOf(upload.zone).querySelector("[type=file]").focus();
  };
  upload.read();
}

function remove(upload) {
  upload.stop();
  upload.root.remove();
  uploads = uploads.filter((one) => one !== upload);
  update();
}

/** A way of pairing that suited the last files could hide a fault in the next ones. */
function forgetPairing() {
  for (const control of byId("pairing").querySelectorAll("input")) setValue(control, "");
}

function keepPairingsApart(changed) {
  const { key, partial, by_position } = settings.elements;
  if (changed === by_position && changed.checked) [key.value, partial.checked] = ["", false];
  else if (changed === key || changed === partial) by_position.checked = false;
}

/** `changed` is the choice of a column's role, if that is what changed. */
function update(changed) {
  work.abort();
  work = new AbortController();
  jobsUnderWay = new Set();
  clearTimeout(timer);
  if (changed?.value === "source") keepOneSource(changed);
  view.ariaBusy = "true";
  for (const id of RESULTS) byId(id).inert = true; // dimmed, until new ones take their place
  timer = setTimeout(score, PAUSE_MS);
}

function keepOneSource(kept) {
  for (const upload of uploads) {
    const others = upload.roles.filter((select) => select !== kept && select.value === "source");
    for (const select of others) select.value = "";
    if (others.length) upload.keepChoice();
  }
}

function suggestColumns() {
  const hasSystems = uploads.some((one) => one.zone === "system");
  for (const upload of uploads) upload.suggest(hasSystems ? [] : ["system"]);
  if (!uploads.some((one) => one.holds("source"))) {
    uploads.find((one) => one.preview?.usual.source?.length)?.suggest(hasSystems ? ["source"] : ["source", "system"]);
  }
  const names = new Set(uploads.flatMap((one) => one.preview?.names ?? []).filter(Boolean));
  byId("columns").replaceChildren(...[...names].map((name) => new Option(name)));
}

async function score() {
  if (!uploads.every((one) => one.isRead)) return showProgress({ stage: "sending" });
  suggestColumns();
  for (const upload of uploads) upload.refresh();
  general.replaceChildren();
  offerReport(null);
  const faulty = uploads.find((one) => one.error);
  const lacking = ["reference", "system"].find((role) => !uploads.some((one) => one.holds(role)));
  byId("no-results").textContent = lacking && !faulty ? say(`page.waiting_for.${lacking}`) : "";
  if (faulty) pointTo(faulty);
  if (faulty || lacking || !settings.reportValidity()) rest();
  else await perform("scores");
}

async function perform(job, onFile, type = "") {
  const { signal } = work;
  const running = jobsUnderWay;
  const choices = { ...Object.fromEntries(new FormData(settings)), files: uploads.map((one) => one.describe()) };
  if (running.has(job)) return;
  running.add(job);
  view.ariaBusy = "true";
  showProgress({ stage: "sending" });
  for await (const event of run(job, uploads.map((one) => one.file), choices, signal)) {
    if (event.stage) showProgress(event);
    if (event.kind) tell(event);
    for (const id of ["scores", "comparison"]) if (event[id]) Object.assign(byId(id), { ...FRESH, innerHTML: event[id] });
    if (event.scores) Object.assign(byId("downloads"), FRESH);
    if (event.download) onFile(new File(event.parts, event.download, { type }));
  }
  running.delete(job);
  if (!running.size && !signal.aborted) rest();
}

function rest() {
  view.ariaBusy = "false";
  byId("progress").hidden = true;
  for (const stale of RESULTS.map(byId).filter((one) => one.inert)) stale.hidden = true;
}

function showProgress({ stage, fraction }) {
  const [words, bar] = byId("progress").children;
  byId("progress").hidden = false;
  words.textContent = say(`page.stage.${stage}`);
  if (typeof fraction === "number") bar.value = fraction;
  else bar.removeAttribute("value");
}

/** Shows an error or a notice, beside the file that it names if there is one. */
function tell(event) {
  const upload = uploads[event.file];
  const place = upload?.remarks ?? general;
  if ([...place.querySelectorAll("p")].some((said) => said.textContent === event.text)) return;
  const offers = event.offers?.flatMap(withSharedColumns);
  place.append(remark({ ...event, offers }, (name) => upload?.control(name) ?? settings.elements[name]));
  if (upload && event.kind === "error") pointTo(upload);
}

/** An offer to join by some column comes after one for each column that the tables share. */
function withSharedColumns(offer) {
  if (offer.key !== null) return [offer];
  const [first = [], ...others] = uploads.filter((one) => one.preview.names.length > 1).map((one) => one.spareColumns);
  const has = (name) => (columns) => columns.some((one) => one.toLowerCase() === name.toLowerCase());
  const shared = first.filter((name) => others.length && others.every(has(name)) && name !== settings.elements.key.value);
  return [...shared.slice(0, MOST_KEYS_OFFERED).map((key) => ({ key })), offer];
}

function pointTo(upload) {
  const onclick = () => (upload.remarks.querySelector(".error button") ?? upload.root.querySelector("summary")).focus();
  const text = say("page.see_file", { name: upload.file.name });
  general.append(element("p", { className: "waiting" }, element("button", { className: "link", onclick }, text)));
}

function link(anchor, file) {
  return Object.assign(anchor, { href: URL.createObjectURL(file), download: file.name });
}

function offerReport(file) {
  const [make, open, download] = ["report", "open-report", "download-report"].map(byId);
  URL.revokeObjectURL(download.href);
  make.hidden = Boolean(file);
  open.hidden = download.hidden = !file;
  if (!file) return;
  open.href = `/report#${link(download, file).href}`;
  open.focus();
}
