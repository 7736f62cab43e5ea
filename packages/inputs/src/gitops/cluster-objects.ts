/** Finds the ConfigMaps, Secrets and sources that Flux and Argo CD objects refer to, among those of their own cluster. */
import { canonicalJson, type Json, textAt, textOf } from "@rolegraph/manifests";
import { append, groupBy } from "@rolegraph/rbac";
import { type DeployedObject, groupOf, type ObjectKey } from "./objects.ts";

/** An object with whatever put it there. */
export interface Held<Holder> {
  readonly object: DeployedObject;
  readonly holder: Holder;
}

/** The kind that the object is found under. Undefined for one that nothing refers to. */
function kindOf(value: Json): string | undefined {
  const [group, kind] = [groupOf(value), textOf(value.kind)];
  if (/^(?:Sealed|External|Sops)Secret$/.test(kind)) return "Secret";
  return group === "source.toolkit.fluxcd.io" || (group === "" && (kind === "ConfigMap" || kind === "Secret"))
    ? kind
    : undefined;
}

/** What those who refer to the object read of it. */
export function substanceOf(object: DeployedObject | undefined): string {
  const { data, stringData, spec } = object?.marked ?? object?.value ?? {};
  return canonicalJson([data, stringData, spec]);
}

export class ClusterObjects<Holder> {
  private readonly byKind = new Map<string, Held<Holder>[]>();
  private readonly byName = new Map<string, Held<Holder>[]>();

  add(object: DeployedObject, holder: Holder): void {
    const { value } = object;
    const kind = kindOf(value);
    if (kind === undefined) return;
    const name = textAt(value, "spec", "target", "name") ?? textAt(value, "metadata", "name") ?? "";
    append(this.byKind, kind, { object, holder });
    append(this.byName, `${kind}/${name}`, { object, holder });
  }

  all(kind: string): readonly Held<Holder>[] {
    return this.byKind.get(kind) ?? [];
  }

  /**
   * `rankOf` gives the lowest number to the holders that surely apply, and none to those of another cluster. Of the
   * best there must be one, or several that agree. One that names no namespace may be applied to any.
   */
  find(
    { kind, name, namespace }: ObjectKey,
    rankOf: (holder: Holder) => number | undefined,
  ): (Held<Holder> & { rank: number }) | undefined {
    const fitting = (this.byName.get(`${kind}/${name}`) ?? []).flatMap((held) => {
      const rank = rankOf(held.holder);
      return rank !== undefined && (textAt(held.object.value, "metadata", "namespace") ?? namespace) === namespace
        ? { ...held, rank }
        : [];
    });
    const least = Math.min(...fitting.map(({ rank }) => rank));
    const best = fitting.filter(({ rank }) => rank === least);
    return groupBy(best, ({ object }) => substanceOf(object)).size === 1 ? best[0] : undefined;
  }
}
