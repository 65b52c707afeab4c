// One file of the Files view: its preview, and the choices of encoding, sheet and columns.
import { run } from "./jobs.js";
import { remark } from "./remarks.js";
import { data, element, fromTemplate, say } from "./words.js";

export class Upload {
  #reading;
  #isChosen = false; // whether the user has set its columns

  /** `zone` is the role that it was dropped as. `onChange` is called when the scores may change. */
  constructor(file, zone, onChange) {
    Object.assign(this, { file, zone, onChange, preview: null, isRead: false });
    this.root = fromTemplate("upload");
    this.remarks = this.root.querySelector(".remarks");
    this.root.querySelector("summary b").textContent = file.name;
    this.root.addEventListener("input", ({ target }) => {
      if (target.name !== "encoding") this.#isChosen = target.name === "role";
      if (target.name === "role") onChange(target);
      else this.read();
    });
  }

  control = (name) => this.root.querySelector(`[name=${name}]`);

  get roles() {
    return [...this.root.querySelectorAll("[name=role]")];
  }

  async read() {
    this.stop();
    const { signal } = (this.#reading = new AbortController());
    this.isRead = false;
    this.onChange();
    const [sheet, layout, encoding] = ["sheet", "layout", "encoding"].map((name) => this.control(name).value);
    const found = {};
    for await (const event of run("preview", [this.file], { files: [{ role: this.zone, sheet, layout, encoding }] }, signal)) {
      Object.assign(found, event);
    }
    if (signal.aborted) return;
    Object.assign(this, { preview: found.preview, error: found.kind && found, isRead: true });
    this.#showChoices(found.sheets ?? []);
    this.#showColumns();
    if (this.error || this.preview.names.length > 1) this.root.firstElementChild.open = true;
    this.onChange();
  }

  stop() {
    this.#reading?.abort();
  }

  /** Marks the columns that the command would take, unless the user has chosen. */
  suggest(mayHold) {
    if (!this.preview || this.#isChosen) return;
    const { usual, names } = this.preview;
    this.roles.forEach((select, column) => {
      const usualRole = [this.zone, ...mayHold].find((role) => usual[role]?.includes(column));
      select.value = usualRole ?? (names.length === 1 ? this.zone : "");
    });
  }

  keepChoice() {
    this.#isChosen = true;
  }

  /** What a job is told of it. The usual columns go unnamed, as they would in the command. */
  describe() {
    const { sheet, layout, usual, columns } = this.preview;
    const described = { sheet, encoding: this.control("encoding").value };
    for (const role of data.roles) {
      const taken = this.roles.flatMap((select, column) => (select.value === role ? [column] : []));
      const isUsual = taken.length && !layout && String(taken) === String(usual[role]);
      described[role] = isUsual ? [""] : taken.map((column) => columns[column]);
    }
    return described;
  }

  /** The names of the columns that are not scored. One of them may hold ids. */
  get spareColumns() {
    return this.preview.names.filter((name, column) => name && !["reference", "system"].includes(this.roles[column].value));
  }

  holds(role) {
    return this.roles.some((select) => select.value === role);
  }

  /** Brings its words up to date, and leaves only what is wrong with the file itself. */
  refresh() {
    const { names = [], cells = [] } = this.preview ?? {};
    const held = data.roles.filter((role) => this.holds(role)).map((role) => say(`page.role.${role}`));
    const opening = names.length === 1 ? [cells[0][0]] : [];
    const summary = [...(this.holds(this.zone) && opening.length ? [] : held), ...opening];
    this.root.querySelector("summary .hint").textContent = summary.join(" · ");
    this.root.querySelector(".remove").ariaLabel = say("page.remove", { name: this.file.name });
    this.roles.forEach((select, column) => {
      select.ariaLabel = say("page.role_of", { column: names[column] || this.file.name });
      select.closest("li").classList.toggle("used", Boolean(select.value));
    });
    this.remarks.replaceChildren(...(this.error ? [remark(this.error, this.control)] : []));
  }

  #showChoices(sheets) {
    const [sheet, layout] = [this.control("sheet"), this.control("layout")];
    const unchosen = new Option(say("page.choose"), "");
    const chosen = this.preview?.sheet ?? sheet.value;
    sheet.replaceChildren(...(chosen ? [] : [unchosen]), ...sheets.map((name) => new Option(name, name)));
    sheet.value = chosen;
    sheet.parentElement.hidden = sheets.length < 2;
    this.control("encoding").parentElement.hidden = sheets.length > 0;
    layout.parentElement.hidden = this.preview?.layout === null;
    layout.value = this.preview?.layout ?? layout.value;
  }

  /** A row for each of the file's columns, so that all of them are in view. */
  #showColumns() {
    const { names = [], cells = [] } = this.preview ?? {};
    const kept = this.roles.map((select) => select.value);
    const rows = names.map((name, column) => {
      const select = Object.assign(fromTemplate("role"), { value: kept[column] ?? "" });
      const samples = cells[column].map((text) => element("p", { dir: "auto" }, text));
      return element("li", {}, element("div", {}, element("b", { title: name }, name), select), element("div", {}, ...samples));
    });
    this.root.querySelector(".preview").replaceChildren(...rows);
  }
}
