import type { Json } from "@rolegraph/manifests";
import { applicationSet } from "./argo/application-set.ts";
import { application } from "./argo/application.ts";
import type { Controller } from "./deployment.ts";
import { helmRelease } from "./flux/helm-release.ts";
import { fluxKustomization } from "./flux/kustomization.ts";
import { groupOf } from "./objects.ts";

/** A further kind that deploys is a file beside these and a row here. */
const CONTROLLERS: readonly Controller[] = [fluxKustomization, helmRelease, application, applicationSet];

export function controllerOf(value: Json): Controller | undefined {
  return CONTROLLERS.find(({ group, kind }) => value.kind === kind && groupOf(value) === group);
}
