import type { Comparison } from "@rolegraph/sources";
import * as z from "zod/mini";
import { gateParams, queryOf } from "./answers/gate.ts";
import { ask, parseWith } from "./ask.ts";
import { findingsOf } from "./change-findings.ts";
import type { Inputs } from "./inputs.ts";
import type { AnswerOf, ParamsOf } from "./table.ts";

/** What a change does to the whole source, or to one folder of it. */
export interface ChangeEffects {
  /** Who gains and loses what, in three shapes. A report asks for the one that it shows. */
  readonly causes: () => AnswerOf<"diff-causes">;
  readonly groups: () => AnswerOf<"diff-groups">;
  readonly subjects: () => AnswerOf<"diff">;
  readonly risks: AnswerOf<"diff-risks">;
  readonly checks?: AnswerOf<"diff-checks">;
  readonly replay?: AnswerOf<"replay">;
}

/** The answers that a report on a change is made of. */
export interface ChangeAnswers extends ChangeEffects {
  readonly gate: AnswerOf<"gate">;
  /** What the change does to the checks that it loosens, as they were. */
  readonly earlierChecks?: AnswerOf<"diff-checks">;
  /** The folders in which the change does something that the others hide. */
  readonly folders: readonly (ChangeEffects & { readonly name: string })[];
}

/** The most of each that a report for people shows. */
const SHOWN = { causes: 200, risks: 25, violations: 20, folders: 10 };

/** `isWhole`: no list is cut short. */
export function askAboutChange(
  comparison: Comparison,
  given: ParamsOf<"gate">,
  inputs: Inputs = {},
  isWhole = false,
): ChangeAnswers {
  const shown: Partial<typeof SHOWN> = isWhole ? {} : SHOWN;
  const params = parseWith(z.object(gateParams), "gate", given);
  const { namespace, policy, earlierPolicy, file, baseline } = params;
  const effectsOf = (about: Comparison): ChangeEffects => ({
    causes: () => ask(about, "diff-causes", { namespace, limit: shown.causes }),
    groups: () => ask(about, "diff-groups", { namespace }),
    subjects: () => ask(about, "diff", { namespace }),
    risks: ask(about, "diff-risks", { namespace, baseline, limit: shown.risks }),
    checks: policy === undefined ? undefined : ask(about, "diff-checks", { policy, file, each: shown.violations }),
    replay: inputs.auditLog && ask(about, "replay", { namespace }, inputs),
  });
  const gate = ask(comparison, "gate", given, inputs);
  const loosened = new Set(gate.loosened.flatMap(({ check }) => check ?? []));
  const earlier =
    earlierPolicy === undefined || loosened.size === 0
      ? undefined
      : ask(comparison, "diff-checks", { policy: earlierPolicy, file, each: shown.violations });
  const folders = findingsOf(comparison, queryOf(params), inputs).flatMap(({ folder }) => folder ?? []);
  return {
    gate,
    ...effectsOf(comparison),
    earlierChecks: earlier && {
      ...earlier,
      checks: earlier.checks.filter(({ name }) => loosened.has(name)),
      // Access that a reviewer has approved needs no fix.
      items: earlier.items.flatMap((item) =>
        loosened.has(item.check) ? { ...item, cut: gate.approved ? [] : item.cut } : [],
      ),
    },
    folders: folders.slice(0, shown.folders).map(({ name, comparison: own }) => ({ name, ...effectsOf(own) })),
  };
}
