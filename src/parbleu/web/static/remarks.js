// Errors and notices. Each way on is a button that works one of the page's own controls.
import { element, say } from "./words.js";

/** `find` gives the control of a name. `actions` are further buttons, by their labels. */
export function remark({ kind, text, offers = [], actions = {} }, find) {
  const possible = offers.filter((offer) => Object.keys(offer).every(find));
  const buttons = [
    ...possible.map((offer) => [labelOf(offer, find), () => take(offer, find)]),
    ...Object.entries(actions),
  ].map(([label, onclick]) => element("button", { type: "button", onclick }, label));
  return element("div", { className: `remark ${kind}` }, element("p", {}, text), ...buttons);
}

export function setValue(control, value) {
  if (control.type === "checkbox") control.checked = Boolean(value);
  else control.value = value;
  control.dispatchEvent(new Event("input", { bubbles: true }));
}

function labelOf(offer, find) {
  const steps = Object.entries(offer).map(([name, value]) => {
    const control = say(`page.control.${name}`);
    if (value === null) return say("page.go_to", { control });
    const option = [...(find(name).options ?? [])].find((one) => one.value === value);
    if (!value && !option) return say("page.unset", { control });
    if (find(name).type === "checkbox") return control;
    return say("page.set", { control, value: option?.text ?? value });
  });
  return steps.join(" + ");
}

function take(offer, find) {
  for (const [name, value] of Object.entries(offer)) {
    const control = find(name);
    control.closest("details")?.setAttribute("open", "");
    control.focus({ preventScroll: value !== null }); // the button is about to go
    if (value !== null) setValue(control, value);
  }
}
