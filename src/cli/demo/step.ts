import { print } from '../terminal.ts';

export const step = (label: string, ...lines: string[]): Promise<void> =>
  print(lines.map((line, index) => (index === 0 ? label : '').padEnd(11) + line).join('\n'));
