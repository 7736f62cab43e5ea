/** A subject as people type one, in any field. */
import { joinWords, qualifiedName } from "./format.ts";
import { canonicalSubject, subjectOfUser } from "./identity.ts";
import type { Subject } from "./model.ts";
import { isSubject, keyOf, parseRef } from "./refs.ts";
import { UserError } from "./user-error.ts";

const WITH_KIND = /^(?:users?|groups?|sa|serviceaccounts?)\/./i;
const ACCOUNT = /^([a-z\d-]+)\/([a-z\d.-]+)$/;

/** The name in a text, without its kind. */
export function nameInTyped(text: string): string {
  return WITH_KIND.test(text) ? text.slice(text.indexOf("/") + 1) : qualifiedName(subjectOfUser(text));
}

/** `KIND/NAME`, an account's user name, or the name of one of `known`. Anything else is `NAMESPACE/NAME` of an account, or a user. */
export function subjectTyped(text: string, known: readonly Subject[]): Subject {
  if (text.startsWith("system:serviceaccount:")) return subjectOfUser(text);
  const exact = known.filter((each) => qualifiedName(each) === text);
  if (exact.length === 0 && WITH_KIND.test(text)) {
    const ref = parseRef(text);
    if (isSubject(ref)) return canonicalSubject(ref);
  }
  const called = exact.length > 0 ? exact : known.filter(({ name }) => name === text);
  const [only, ...others] = new Map(called.map((each) => [keyOf(each), each])).values();
  if (only && others.length > 0) {
    const choices = [only, ...others].map((each) => `${each.kind}/${qualifiedName(each)}`);
    throw new UserError(
      `"${text}" is the name of ${choices.length} subjects.`,
      `Write ${joinWords(choices, 4, "or")}.`,
    );
  }
  const [, namespace, name] = ACCOUNT.exec(text) ?? [];
  return only ?? (name === undefined ? subjectOfUser(text) : { kind: "ServiceAccount", name, namespace });
}
