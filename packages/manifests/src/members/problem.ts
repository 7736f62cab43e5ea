/** The code of every problem with a member list. Their messages may name people, so they leave with the lists. */
export const MEMBERS_PROBLEM = "member-list";

/** The name of the one list that holds all that was given beside the objects. */
export const GIVEN_LIST = "members";
