import type { z } from 'zod';
import { sameText, sha256, type Vault } from '../../base/crypto.ts';
import { MEETING_ID, meetingOf, newSourceId } from '../../base/ids.ts';
import { iso, isoOrNull } from '../../base/time.ts';
import type { MeetingContext } from '../context.ts';
import { type Addressing, resolveAddressing } from '../messages/addressing.ts';
import { Refused } from '../refusals.ts';
import { parseRoster } from '../seats/roster.ts';
import {
  checkSource,
  createSource,
  deleteSource,
  listSources,
  type Posted,
  postFromSource,
  type StoredSource,
} from './commands.ts';
import type { newSourceSchema } from './schemas.ts';
import type { NewSource, Source, SourceMessage } from './types.ts';

/** A source whose address has been checked. */
export interface OpenSource {
  secret: string;
  /** `deliveryId` is the sender's name for this request, by which a repeat is dropped. */
  post(message: SourceMessage, deliveryId: string | undefined): Promise<Posted>;
}

/**
 * The addresses at which other programs speak in a meeting. A source's address and secret are derived from its id, so
 * the store holds neither, and a guessed address costs no look-up.
 */
export class Sources {
  constructor(
    private readonly context: MeetingContext,
    private readonly vault: Vault,
    private readonly publicUrl: string,
  ) {}

  async create(manager: string, meeting: string, request: z.output<typeof newSourceSchema>): Promise<NewSource> {
    const { name, to = [] } = request;
    const id = newSourceId(meeting);
    await this.context.capacity.admit();
    const source = { id, name, to: to.length > 0 ? to : undefined };
    const { rows } = await createSource(this.context.runner, { meeting, manager, source });
    return { id, name, to, url: this.urlOf(id), secret: this.secretOf(id), unknownNames: address(rows, to).unknown };
  }

  /** Oldest first. */
  async list(manager: string, meeting: string): Promise<{ sources: Source[] }> {
    const { rows } = await listSources(this.context.runner, { meeting, manager });
    const stored = rows.map((row): StoredSource => JSON.parse(row)).sort((a, b) => a.createdAt - b.createdAt);
    return {
      sources: stored.map(({ id, name, to = [], createdAt, lastMessageAt }) => ({
        id,
        name,
        to,
        url: this.urlOf(id),
        createdAt: iso(createdAt),
        lastMessageAt: isoOrNull(lastMessageAt),
      })),
    };
  }

  async delete(manager: string, meeting: string, source: string): Promise<void> {
    await deleteSource(this.context.runner, { meeting, manager, source: source.toWellFormed() });
  }

  /** Takes the two last parts of a source's address, and refuses unless that source exists and may send now. */
  async open(source: string, code: string): Promise<OpenSource> {
    const { runner, capacity, metrics } = this.context;
    const meeting = meetingOf(source);
    if (!sameText(code, this.codeOf(source)) || !MEETING_ID.test(meeting)) throw new Refused('no_source');
    const { result, rows } = await checkSource(runner, { meeting, source });
    const { to } = address(rows, result.to ?? []);

    const post: OpenSource['post'] = async ({ text, quiet }, deliveryId) => {
      await capacity.admit(text);
      const receipt = deliveryId && sha256(JSON.stringify([source, deliveryId]));
      const posted = await postFromSource(runner, { meeting, source, to, quiet, receipt }, [JSON.stringify(text)]);
      if (!posted.result.repeated) metrics.messages.inc();
      return posted.result;
    };
    return { secret: this.secretOf(source), post };
  }

  private codeOf(id: string): string {
    return this.vault.tag('source-address', id);
  }

  private urlOf(id: string): string {
    return `${this.publicUrl}/hooks/${id}/${this.codeOf(id)}`;
  }

  private secretOf(id: string): string {
    return this.vault.tag('source-secret', id);
  }
}

/** Each name by itself, so that one who is away does not hide the others. */
function address(rosterRows: string[], names: string[]): Pick<Addressing, 'to' | 'unknown'> {
  const roster = parseRoster(rosterRows);
  const each = names.map((name) => resolveAddressing(roster, [name], ''));
  const byName = new Map(each.flatMap(({ to }) => to).map((addressee) => [addressee.name, addressee]));
  return { to: [...byName.values()], unknown: each.flatMap(({ unknown }) => unknown) };
}
