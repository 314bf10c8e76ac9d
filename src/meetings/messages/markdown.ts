export const literal = (text: string): string => text.replace(/[\\`*_[\]<>&#|~!]/g, '\\$&');

/**
 * Text that can pass for nothing else. The fence keeps markup from rendering, and the quote marks keep a line from
 * starting like a heading in the raw file.
 */
export function fenced(text: string): string {
  const longestRun = (text.match(/`+/g) ?? []).reduce((longest, run) => Math.max(longest, run.length), 2);
  const fence = '`'.repeat(longestRun + 1);
  return [fence, ...text.split(/\r\n|[\n\r\v\f\u0085\u2028\u2029]/), fence].map((line) => `> ${line}`).join('\n');
}
