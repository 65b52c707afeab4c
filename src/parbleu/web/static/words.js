// The page's language, and small helpers for building it. Text only ever goes in as text.
export const data = JSON.parse(document.getElementById("data").textContent);

export let locale = [new URLSearchParams(location.search).get("lang"), ...navigator.languages]
  .map((tag) => tag?.split("-")[0])
  .find((name) => Object.hasOwn(data.messages, name)) ?? "en";

export function say(key, values = {}) {
  return data.messages[locale][key].replace(/\{(\w+)\}/g, (_, name) => values[name]);
}

export function translate(root) {
  const each = (attribute, set) =>
    root.querySelectorAll(`[data-${attribute}]`).forEach((one) => set(one, say(one.dataset[attribute])));
  each("say", (one, text) => (one.textContent = text));
  each("placeholder", (one, text) => (one.placeholder = text));
  each("label", (one, text) => (one.ariaLabel = text));
  return root;
}

export function switchLanguage() {
  locale = locale === "en" ? "zh" : "en";
  history.replaceState(null, "", `?lang=${locale}${location.hash}`);
}

export const byId = (id) => document.getElementById(id);

export const fromTemplate = (id) => translate(document.importNode(byId(id).content.firstElementChild, true));

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}
