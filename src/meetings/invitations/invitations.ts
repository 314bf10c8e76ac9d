import { newSeatId } from '../../base/ids.ts';
import { asList } from '../../redis/commands.ts';
import { type AsManager, meetingCommand } from '../command.ts';
import type { MeetingContext } from '../context.ts';
import { Refused } from '../refusals.ts';
import type { Meetings } from '../rooms/meetings.ts';
import { guestJoinSchema } from '../schemas.ts';
import { nameKeys } from '../seats/names.ts';
import type { InvitationRequest } from './schemas.ts';

/** What invitations need to know of a user's keys and grants. */
export interface Directory {
  /** The name of each of these credentials that is the user's. */
  namesOf(user: string, ids: string[]): Promise<Map<string, string>>;
  autoJoinersOf(user: string): Promise<string[]>;
}

export interface InvitedSeat {
  seat: string;
  name: string;
}

interface Invitee {
  owner: string;
  name: string;
  /** Whether the manager chose the name. */
  named: boolean;
}

const invite = meetingCommand<
  AsManager & { invitees: (Invitee & { nameKeys: readonly string[]; newSeat: string })[]; opening?: true },
  { seats: InvitedSeat[] }
>(import.meta.url, 'invite');

/** A credential's name may be one that no seat can have, such as "manager". */
const asSeatName = (name: string): string => guestJoinSchema.shape.name.safeParse(name).data ?? 'Agent';

/** Seats a manager's own credentials, with no link and no knock. */
export class Invitations {
  constructor(
    private readonly context: MeetingContext,
    private readonly meetings: Meetings,
    private readonly directory: Directory,
  ) {}

  async invite(manager: string, meeting: string, request: InvitationRequest): Promise<InvitedSeat> {
    const invitees = await this.inviteesOf(manager, [request]);
    await this.context.capacity.admit();
    return (await this.seat({ manager, meeting }, invitees))[0] as InvitedSeat;
  }

  /**
   * Opens a meeting with those who are invited and the user's `autoJoin` credentials in it. An agent that opens one is
   * the `creator`, and joins by itself.
   */
  async openMeeting(
    manager: string,
    { invite: invited = [], ...request }: Parameters<Meetings['create']>[1] & { invite?: InvitationRequest[] },
    creator?: string,
  ): Promise<{ id: string; link: string }> {
    const comesAnyway = (id: string): boolean => id === creator || invited.some(({ credential }) => credential === id);
    const automatic = (await this.directory.autoJoinersOf(manager)).filter((id) => !comesAnyway(id));
    // Before the meeting is made, so that a wrong id leaves nothing behind.
    const invitees = await this.inviteesOf(manager, invited, automatic);
    const created = await this.meetings.create(manager, request, creator);
    if (invitees.length > 0) await this.seat({ manager, meeting: created.id, opening: true }, invitees);
    return created;
  }

  /** One of `automatic` that has just been revoked is left out. */
  private async inviteesOf(
    manager: string,
    invited: InvitationRequest[],
    automatic: string[] = [],
  ): Promise<Invitee[]> {
    const requests: InvitationRequest[] = [...invited, ...automatic.map((credential) => ({ credential }))];
    const names = await this.directory.namesOf(
      manager,
      requests.map(({ credential }) => credential),
    );
    if (invited.some(({ credential }) => !names.has(credential))) throw new Refused('no_credential');
    return requests.flatMap(({ credential: owner, name }) => {
      const ownName = names.get(owner);
      return ownName === undefined ? [] : { owner, name: name ?? asSeatName(ownName), named: name !== undefined };
    });
  }

  private async seat(request: AsManager & { opening?: true }, people: Invitee[]): Promise<InvitedSeat[]> {
    const invitees = people.map((one) => ({
      ...one,
      nameKeys: nameKeys(one.name),
      newSeat: newSeatId(request.meeting),
    }));
    return asList((await invite(this.context.runner, { ...request, invitees })).result.seats);
  }
}
