import { countRead, type Gap } from "@rolegraph/rbac";

const ADMIN = "cluster-admin";

/** Paths to other targets leave out the ways over cluster-admin, so a short list of them must not pass for all. */
export function throughAdmin(
  target: string | undefined,
  targets: readonly { readonly name: string; readonly count: number }[],
  unread: readonly Gap[],
): string | undefined {
  const admins = targets.find(({ name }) => name === ADMIN)?.count ?? 0;
  return target === undefined || target === ADMIN || admins === 0
    ? undefined
    : `Whoever is or can become cluster-admin gets there too: ${countRead(admins, "subject", unread)}.`;
}
