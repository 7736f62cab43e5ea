import {
  formatGroup,
  grantsOf,
  bindingsFor,
  isSuperuser,
  matchesBehind,
  matrixOf,
  unique,
  type MatrixCell,
  type Gap,
  type Grant,
  type Identity,
  type MatrixRow,
} from "@rolegraph/rbac";
import * as z from "zod/mini";
import { flag, identityFrom, identityParams, matcher, optional, pageOf, paging, type Page } from "../params/common.ts";
import { question } from "../question.ts";

/** Either `group` and `resource`, or `url`. */
export interface AccessRow {
  readonly group?: string;
  readonly resource?: string;
  readonly url?: string;
  /** The namespace that was asked about; absent for cluster-wide access. */
  readonly namespace?: string;
  readonly clusterScoped: boolean;
  readonly verbs: readonly MatrixCell[];
  /** The names of the roles in which its rules are written. */
  readonly from: readonly string[];
  readonly grants?: readonly Grant[];
}

export interface Access extends Page<AccessRow> {
  readonly identity: Identity;
  readonly superuser: boolean;
  /** With any gap, a verb without a cell is unknown, not refused. */
  readonly gaps: readonly Gap[];
}

function textOf({ target }: MatrixRow): string {
  return "url" in target ? target.url : `${target.resource} ${formatGroup(target.group)}`;
}

export const access = question({
  summary:
    "All that a subject may do in a namespace, or without one cluster-wide. `local` keeps what RoleBindings give.",
  params: z.object({ ...identityParams, namespace: optional, q: optional, local: flag, grants: flag, ...paging }),
  answer({ policy }, params): Access {
    const { namespace, local, grants = true } = params;
    const identity = identityFrom(params);
    const { rows, gaps } = matrixOf(policy, identity, namespace);
    const subjectBindings = bindingsFor(policy, identity, namespace);
    const matches = matcher(params.q);
    const found = rows.filter((row) => (!local || row.cells.some((cell) => cell.local)) && matches(textOf(row)));
    const page = pageOf(found, params, ({ target, clusterScoped, cells }) => {
      const behind = matchesBehind(policy, subjectBindings, target);
      const origins = behind.flatMap(({ rules }) => rules.flatMap((rule) => rule.origins));
      const from = unique(origins.map(({ role }) => role.name));
      return {
        ...target,
        namespace,
        clusterScoped,
        verbs: cells,
        from,
        grants: grants ? grantsOf(policy, behind) : undefined,
      };
    });
    return { ...page, identity, superuser: isSuperuser(identity), gaps };
  },
});
