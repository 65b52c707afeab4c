// What a search asks for, and where it is found in the text.

const APOSTROPHES = "'’‘ʼ";
const QUOTES = '"“”„‟«»＂「」『』';
const QUOTED = new RegExp(`^[${QUOTES}]\\s*(\\S.*?)\\s*[${QUOTES}]$`, "su");

// A word ends where letters, digits and their marks do. In these scripts, it may end anywhere.
const UNSPACED = ["Hani", "Hira", "Kana", "Thai", "Laoo", "Khmr", "Mymr", "Tibt"].map((name) => `\\p{sc=${name}}`);
const LETTER = `(?![ー${UNSPACED.join("")}])[\\p{L}\\p{N}\\p{M}\\u200c\\u200d]`;
const EDGE = `(?:(?<!${LETTER})|(?!${LETTER}))`;

function literal(text) {
  const eitherSpelling = [APOSTROPHES, QUOTES].reduce(
    (pattern, marks) => pattern.replace(new RegExp(`[${marks}]`, "gu"), `[${marks}]`),
    text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"),
  );
  return eitherSpelling.replace(/\s+/g, "\\s+");
}

// One of { number }, { id } and { pattern }, or nothing for an empty search.
export function searchFor(query) {
  const text = query.trim().normalize();
  const [number, id, words] = [/^[#＃](\d+)$/, /^id[:：]\s*(.+)$/is, QUOTED].map((form) => text.match(form)?.[1]);
  if (number) return { number: Number(number) };
  if (id) return { id: id.toLowerCase() };
  return text ? { pattern: new RegExp(words ? EDGE + literal(words) + EDGE : literal(text), "giu") } : {};
}

export const placesIn = (text, pattern) =>
  [...text.matchAll(pattern)].map((match) => [match.index, match.index + match[0].length]);

// Ranges can cross the elements that show matches, which a <mark> could not.
export function rangeIn(node, offsets) {
  const [start, end] = offsets.map((offset) => {
    const texts = document.createTreeWalker(node, NodeFilter.SHOW_TEXT);
    while (offset > texts.nextNode().length) offset -= texts.currentNode.length;
    return [texts.currentNode, offset];
  });
  const range = new Range();
  range.setStart(...start);
  range.setEnd(...end);
  return range;
}
