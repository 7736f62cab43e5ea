/** Whom a check names in each namespace, which `onlyIn` and {namespace} make differ. */
import { getOrCreate, groupBy, memoize, type Policy, type Subject } from "@rolegraph/rbac";
import type { Check } from "./resolve.ts";
import { patternsIn, SubjectSet } from "./subject-patterns.ts";

export class NamedSubjects {
  readonly everywhere: SubjectSet;
  readonly differsByNamespace: boolean;
  private readonly sets = new Map<string, SubjectSet>();
  private readonly limited;
  private readonly templates;

  constructor(
    { subjects, limits }: Check,
    private readonly policy: Policy,
  ) {
    const plain = subjects.filter((each) => !limits.has(each) && each.template === undefined);
    this.everywhere = new SubjectSet(plain, policy);
    this.differsByNamespace = plain.length < subjects.length;
    this.templates = subjects.filter((each) => each.template !== undefined && !limits.has(each));
    const entries = [...limits].flatMap(([pattern, globs]) => globs.map((glob) => ({ pattern, glob })));
    this.limited = groupBy(entries, ({ glob }) => glob.literal);
  }

  /** Beside `everywhere`. */
  onlyIn(namespace: string): SubjectSet {
    return getOrCreate(this.sets, namespace, () => {
      const near = [...(this.limited.get(namespace) ?? []), ...(this.limited.get(undefined) ?? [])];
      const patterns = [
        ...this.templates,
        ...near.flatMap(({ pattern, glob }) => (glob.matches(namespace) ? pattern : [])),
      ];
      return new SubjectSet(
        [...patterns.filter(({ template }) => template === undefined), ...patternsIn(namespace, patterns)],
        this.policy,
      );
    });
  }

  /** Without a namespace: cluster-wide. */
  has(subject: Subject, namespace: string | undefined): boolean {
    return (
      this.everywhere.has(subject) ||
      (this.differsByNamespace && namespace !== undefined && this.onlyIn(namespace).has(subject))
    );
  }
}

export const namedBy = memoize((policy: Policy) => memoize((check: Check) => new NamedSubjects(check, policy)));
