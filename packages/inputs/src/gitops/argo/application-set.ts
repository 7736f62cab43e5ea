/** An ApplicationSet brings Applications, which are then followed like any other. */
import { dig, isRecord, type Json, listOf, textAt } from "@rolegraph/manifests";
import { settingsIn } from "../../expanders/helm/chart.ts";
import type { Controller } from "../deployment.ts";
import { NotFollowed } from "../not-followed.ts";
import { mergedMaps } from "../objects.ts";
import { parametersOf, requireFew } from "./generators.ts";
import { mergePatched } from "./spec.ts";
import { filledIn } from "./templates.ts";

/** A generator's own template must spell out some fields, and leaves them empty to take the set's. */
function withoutEmpty(value: unknown): unknown {
  if (!isRecord(value)) return value;
  const entries = Object.entries(value).filter(([, each]) => each !== "" && each !== null);
  return Object.fromEntries(entries.map(([key, each]) => [key, withoutEmpty(each)]));
}

export const applicationSet: Controller = {
  group: "argoproj.io",
  kind: "ApplicationSet",
  needs: () => [],
  async follow(deployment) {
    const { spec, object, key } = deployment;
    const patch = textAt(spec, "templatePatch");
    for (const generator of listOf(spec.generators))
      await deployment.attempt(async () => {
        const sets = await parametersOf(deployment, generator);
        requireFew(deployment.objects.length + sets.length);
        const overrides = Object.values(isRecord(generator) ? generator : {}).flatMap(
          (each) => dig(each, "template") ?? [],
        );
        const templates = await filledIn(
          deployment,
          overrides.map(withoutEmpty).reduce(mergedMaps, spec.template ?? {}),
          sets,
        );
        const patches = patch === undefined ? [] : await filledIn(deployment, patch, sets);
        for (const [index, template] of templates.entries()) {
          const patched =
            patch === undefined ? template : mergePatched(template, settingsIn(String(patches[index])) ?? {});
          if (!isRecord(patched))
            throw new NotFollowed("has a template that gives no Application", "Mend its template.", "failed-build");
          const value = mergedMaps(patched, {
            apiVersion: object.value.apiVersion,
            kind: "Application",
            metadata: { namespace: key.namespace },
          });
          deployment.objects.push({ file: object.file, place: object.place, value: value as Json });
        }
      });
  },
};
