import type { StateOrComparison } from "@rolegraph/sources";
import { ask } from "./ask.ts";
import type { Inputs } from "./inputs.ts";
import type { AnswerOf, ParamsOf } from "./table.ts";

/** The answers that a report on a change is made of. */
export interface ChangeAnswers {
  readonly gate: AnswerOf<"gate">;
  readonly causes: AnswerOf<"diff-causes">;
  readonly risks: AnswerOf<"diff-risks">;
  readonly checks?: AnswerOf<"diff-checks">;
  readonly replay?: AnswerOf<"replay">;
}

/** The most of each that a report for people shows. */
const SHOWN = { causes: 200, risks: 25, violations: 20 };

export function askAboutChange(about: StateOrComparison, params: ParamsOf<"gate">, inputs: Inputs = {}): ChangeAnswers {
  const { namespace, policy, file } = params;
  return {
    gate: ask(about, "gate", params, inputs),
    causes: ask(about, "diff-causes", { namespace, limit: SHOWN.causes }),
    risks: ask(about, "diff-risks", { namespace, limit: SHOWN.risks }),
    checks: policy === undefined ? undefined : ask(about, "diff-checks", { policy, file, each: SHOWN.violations }),
    replay: inputs.auditLog && ask(about, "replay", { namespace }, inputs),
  };
}
