import { EarshotError } from '../base/errors.ts';
import { lowerCase } from './options.ts';

/** The one thing that a person means by an id or a name. */
export function pickNamed<Item extends { id: string; name: string }>(items: Item[], typed: string, noun: string): Item {
  const wanted = lowerCase(typed);
  const [match, ...others] = items.filter(({ id, name }) => id === wanted || lowerCase(name) === wanted);
  if (match && others.length === 0) return match;
  const choices = (match ? [match, ...others] : items.slice(0, 20)).map(({ id, name }) => `${id} (${name})`).join(', ');
  if (match) throw new EarshotError('conflict', `More than one ${noun} has that name. Use an id: ${choices}.`);
  throw new EarshotError('not_found', `No ${noun} has that id or name.${choices && ` There are: ${choices}.`}`);
}
