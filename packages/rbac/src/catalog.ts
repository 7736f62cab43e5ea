import { NEWER_RESOURCES } from "./newer-resources.ts";
import { append, getOrCreate, groupBy } from "./collections.ts";
import type { ApiResource } from "./model.ts";

/** Resources that the API server checks permissions on although it serves no such thing. All are cluster-scoped. */
const CHECKED_ONLY: readonly ApiResource[] = [
  { group: "", name: "users", namespaced: false, verbs: ["impersonate"] },
  { group: "", name: "groups", namespaced: false, verbs: ["impersonate"] },
  { group: "authentication.k8s.io", name: "uids", namespaced: false, verbs: ["impersonate"] },
  { group: "authentication.k8s.io", name: "userextras", namespaced: false, verbs: ["impersonate"] },
  { group: "certificates.k8s.io", name: "signers", namespaced: false, verbs: ["approve", "sign", "attest"] },
];

const NEWER = groupBy(NEWER_RESOURCES, ({ name }) => name);

/** The resources that an API server knows, in its own order of preference. */
export class Catalog {
  readonly resources: readonly ApiResource[];
  /** The API groups that come with Kubernetes. */
  readonly builtInGroups: ReadonlySet<string>;
  private readonly byName = new Map<string, Map<string, ApiResource>>();
  private readonly byGroup = new Map<string, ApiResource[]>();
  private spellings?: Map<string, ApiResource[]>;

  constructor(resources: readonly ApiResource[], builtIn: readonly ApiResource[] = []) {
    this.builtInGroups = new Set(builtIn.map(({ group }) => group));
    this.resources = [...resources, ...CHECKED_ONLY].filter((resource) => {
      if (this.byName.get(resource.group)?.has(resource.name)) return false;
      getOrCreate(this.byName, resource.group, () => new Map<string, ApiResource>()).set(resource.name, resource);
      append(this.byGroup, resource.group, resource);
      return true;
    });
  }

  /** It also finds a resource that only a newer Kubernetes serves, so that a rule for one is no typo. */
  find(group: string, name: string): ApiResource | undefined {
    return this.byName.get(group)?.get(name) ?? NEWER.get(name)?.find((each) => each.group === group);
  }

  groups(): Iterable<string> {
    return this.byGroup.keys();
  }

  inGroup(group: string): readonly ApiResource[] {
    return this.byGroup.get(group) ?? [];
  }

  /** False for a resource that is not known: a RoleBinding may well reach it. */
  isClusterScoped(group: string, resource: string): boolean {
    return this.find(group, resource)?.namespaced === false;
  }

  /** The resources that go by this plural, singular, kind or short name, in any case. */
  called(word: string): readonly ApiResource[] {
    this.spellings ??= this.indexSpellings();
    return this.spellings.get(word.toLowerCase()) ?? [];
  }

  private indexSpellings(): Map<string, ApiResource[]> {
    const spellings = new Map<string, ApiResource[]>();
    const main = this.resources.filter(({ name }) => !name.includes("/"));
    for (const resource of main) {
      for (const word of new Set([resource.name, resource.kind?.toLowerCase()])) {
        if (word) append(spellings, word, resource);
      }
    }
    for (const resource of NEWER_RESOURCES) {
      for (const word of resource.kind ? [resource.name, resource.kind.toLowerCase()] : [])
        if (!spellings.has(word)) append(spellings, word, resource);
    }
    for (const resource of main) {
      for (const word of resource.shortNames ?? []) {
        if (!spellings.get(word)?.includes(resource)) append(spellings, word, resource);
      }
    }
    return spellings;
  }
}
