/** What a build that cannot be had rests on, as the content of its gap. */

/** A kustomization with its components, whose settings act on the same objects. */
export interface Scope {
  readonly above: Scope[];
  /** Something in or below it is left out of the build. */
  hasOmission?: boolean;
}

export interface Part {
  readonly whole: string;
  /** What of it bears on access, unless something copies fields. */
  readonly relevant: string;
  /** A setting acts on the other parts, and gives no object of its own. An object is in the output of any build. */
  readonly role?: "setting" | "object";
}

export class BuildContent {
  /** With replacements and the like, any field of any object can end up in a binding. */
  copiesFields = false;
  scope: Scope = { above: [] };
  private readonly parts: (readonly [Part, Scope])[] = [];

  add(part: Part): void {
    this.parts.push([part, this.scope]);
  }

  keep(text: string, role?: Part["role"]): void {
    this.add({ whole: text, relevant: text, role });
  }

  markOmission(scope = this.scope): void {
    if (scope.hasOmission) return;
    scope.hasOmission = true;
    for (const each of scope.above) this.markOmission(each);
  }

  /** Empty if nothing in the build bears on access. */
  get whole(): string {
    const parts = this.parts.map(([part]) => part);
    return parts.some((part) => part.role !== "setting" && this.textOf(part) !== "") ? this.join(parts) : "";
  }

  /** What was left out, and all that would have acted on it. */
  get omitted(): string {
    if (this.copiesFields) return this.whole;
    return this.join(this.parts.flatMap(([part, scope]) => (scope.hasOmission && part.role !== "object" ? part : [])));
  }

  private textOf({ whole, relevant }: Part): string {
    return this.copiesFields ? whole : relevant;
  }

  private join(parts: readonly Part[]): string {
    return parts
      .map((part) => this.textOf(part))
      .filter(Boolean)
      .join("\n");
  }
}
