/** A regular expression's source that matches any of these texts, and the longest where several do. */
export function anyOf(texts: string[]): string {
  const longestFirst = texts.toSorted((a, b) => b.length - a.length);
  return longestFirst.map((text) => text.replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&')).join('|');
}
