// Building elements. Users' text only ever goes into text nodes.

export const byId = (id) => document.getElementById(id);

// Children may be nested in lists, and those that are false or null are left out.
const present = (children) => children.flat(Infinity).filter((child) => child || child === 0);

export function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...present(children));
  return node;
}

export function fill(node, ...children) {
  node.replaceChildren(...present(children));
  node.hidden = !node.hasChildNodes();
}

// An empty lang says that the language is unknown, rather than the page's.
export const userText = (tag, content) => element(tag, { dir: "auto", lang: "", className: "text" }, content);

// A name that breaks at its separators before it breaks anywhere else.
export function nameOf(name) {
  const pieces = name.split(/(?<=[_/])|(?=\.\p{L})|(?<=\p{Ll})(?=\p{Lu})/u);
  return element(
    "bdi",
    {},
    pieces.map((piece, i) => [i > 0 && element("wbr"), piece]),
  );
}

export const note = (...content) => element("p", { className: "note" }, content);

// A hint on using the page, which is left out in print.
export const hint = (text) => element("span", { className: "hint" }, " ", text);

export const badge = (side) => element("span", { className: `badge ${side}` }, side.toUpperCase());

export const button = (className, onclick, ...content) =>
  element("button", { type: "button", className, onclick }, content);
