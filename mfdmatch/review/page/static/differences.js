// Marks the parts of a text that differ from another.
const MOST_WORD_PAIRS = 1_000_000;
const wordsOf = (text) => text.match(/[\p{L}\p{M}\p{N}]+|[^]/gu) ?? [];

// The lengths of the two ends that a text shares with another, if they are most of it; else null.
function closely(text, other) {
  const a = [...text], b = [...other], most = Math.min(a.length, b.length);
  let start = 0, end = 0;
  while (start < most && a[start] === b[start]) start++;
  while (start + end < most && a.at(-1 - end) === b.at(-1 - end)) end++;
  return 2 * (start + end) < a.length ? null : [start, end];
}

function markedStretch(text, other) {
  const a = [...text], [start, end] = closely(text, other) ?? [0, 0];
  if (a.length && start + end === a.length) return [element("mark", "slight", text)]; // it only lacks some letters
  const piece = (from, to) => a.slice(from, to).join("");
  return a.length ? [piece(0, start), element("mark", "", piece(start, a.length - end)), piece(a.length - end)] : [];
}

// The text, with whatever is not in its longest common run of words with the other marked.
function marked(text, other) {
  if (!text || !other || text === other) return text ? [text] : [];
  const a = wordsOf(text), b = wordsOf(other), width = b.length + 1;
  if (a.length * b.length > MOST_WORD_PAIRS) return markedStretch(text, other);
  const common = new Uint32Array((a.length + 1) * width);
  for (let i = a.length - 1; i >= 0; i--) {
    for (let j = b.length - 1; j >= 0; j--) {
      const at = i * width + j, kept = a[i] === b[j] ? common[at + width + 1] + a[i].length : 0;
      common[at] = Math.max(kept, common[at + width], common[at + 1]);
    }
  }
  const nodes = [];
  let i = 0, j = 0, own = "", theirs = "";
  while (i < a.length || j < b.length) {
    const at = i * width + j;
    const isGap = own && !/[\p{L}\p{N}]/u.test(a[i]) && a[i + 1] !== b[j + 1] && !closely(own, theirs);
    if (a[i] === b[j] && isGap) [own, theirs] = [own + a[i++], theirs + b[j++]]; // one mark for a run of changed words
    else if (a[i] === b[j]) {
      nodes.push(...markedStretch(own, theirs), a[i]);
      [own, theirs, i, j] = ["", "", i + 1, j + 1];
    } else if (j === b.length || (i < a.length && common[at + width] >= common[at + 1])) own += a[i++];
    else theirs += b[j++];
  }
  return [...nodes, ...markedStretch(own, theirs)];
}

// A number or time is marked by its value and not its spelling: 0 is equal, 1 a little off, and 2 far off.
const markedValue = (text, off) => !text ? [] : [off ? element("mark", off === 1 ? "slight" : "", text) : text];

const folded = (text) => text.normalize("NFKD").replace(/[\u0300-\u036f]/g, "").toLowerCase();

// The share of a text's letter pairs that another has too, whatever their case, accents and punctuation; 1 only if equal.
function likeness(text, other) {
  const [a, b] = [text, other].map((own) => folded(own).replace(/[^\p{L}\p{M}\p{N}]/gu, ""));
  if (a === b) return 1;
  const [ours, theirs] = [a, b].map((own) => new Set(range(own.length + 1).map((at) => ` ${own} `.slice(at, at + 2))));
  return Math.min(0.99, 2 * [...ours].filter((pair) => theirs.has(pair)).length / (ours.size + theirs.size));
}
