/** What the columns of a member list mean, by their titles. */

const DELIMITERS = [",", ";", "\t", "|"];

/** How many lines may stand above the header. */
const TITLE_LINES = 50;

/** Titles are compared without case, punctuation, a number at the end or a remark in brackets. */
export function plainTitle(cell: string): string {
  return cell.toLowerCase().replace(/\[.*\]|\(.*\)|[^a-z]/g, "");
}

/** The likeliest to be the name that the API server sees comes first. */
const USER_TITLES = [
  /^(?:users?|username|login|loginname|userlogin)$/,
  /^(?:member|user)?(?:userprincipalname|upn)$/,
  /^members?$/,
  /^(?:member|user|primary|work)?e?mail(?:address)?$/,
  /^(?:samaccountname|uid|account|accountname|userid|person)$/,
];
/** Each is a group of its own. */
const GROUPS = /^(?:groups?|teams?|memberof|usergroups?|securitygroups?|(?:group)?memberships?)$/;
/** In one row these all mean the same group. */
const GROUP_SPELLINGS = /^(?:group|team)(?:names?|displayname|email|emailaddress|mail|id|objectid|path)$/;
const ACTIVE = /^(?:(?:user|member|account)?(?:status|state)|(?:is|account)?(?:active|enabled))$/;
const INACTIVE = /^(?:is|account)?(?:suspended|disabled|deactivated|archived|deleted|blocked|inactive)$/;

/** Each is a list of places in a row. */
export interface Columns {
  readonly users: readonly number[];
  readonly groups: readonly number[];
  /** Other names of the one group in `groups` that has such a title. */
  readonly groupSpellings: readonly number[];
  readonly active: readonly number[];
  readonly inactive: readonly number[];
  /** Tells a user from a nested group. */
  readonly type: readonly number[];
  readonly groupCount: readonly number[];
}

export function columnsOf(header: readonly string[]): Columns {
  const titles = header.map(plainTitle);
  const matching = (pattern: RegExp): number[] => titles.flatMap((title, at) => (pattern.test(title) ? at : []));
  const [plain, spellings] = [matching(GROUPS), matching(GROUP_SPELLINGS)];
  const main =
    plain.length > 0 ? undefined : titles[spellings.find((at) => !titles[at]?.endsWith("id")) ?? spellings[0] ?? -1];
  return {
    users: USER_TITLES.flatMap(matching),
    groups: [...plain, ...spellings.filter((at) => titles[at] === main)],
    groupSpellings: spellings.filter((at) => titles[at] !== main),
    active: matching(ACTIVE),
    inactive: matching(INACTIVE),
    type: matching(/^(?:(?:member|object|principal|odata)?type|objectclass)$/),
    groupCount: matching(/^groups?count$/),
  };
}

/** The first line with a user and a group column. */
export function headerIn(lines: readonly string[]): { line: number; delimiter: string } | undefined {
  for (const [line, text] of lines.slice(0, TITLE_LINES).entries()) {
    for (const delimiter of DELIMITERS) {
      const { users, groups } = columnsOf(text.split(delimiter));
      if (users.length > 0 && groups.length > 0) return { line, delimiter };
    }
  }
  return undefined;
}
