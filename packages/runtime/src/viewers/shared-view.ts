/** One view of a cluster, for all viewers who have the same rights and hold the same rules. */

import { type Asker } from "../turns.ts";
import { bringsWork } from "../access.ts";
import { type Identity, memoize } from "@rolegraph/rbac";
import { type Restriction, type State, type StateOrComparison, unwrap, viewOf } from "@rolegraph/sources";
import { LRUCache } from "lru-cache";
import type { Job } from "../audit-messages.ts";
import { Auditor } from "../audit-thread.ts";
import type { Lane } from "../contexts.ts";
import type { OpenContext } from "../provider.ts";

const ANSWERS_KEPT = 16;
/** Above this many roles and bindings an audit may take long enough to hold up others. */
const LARGE_OBJECTS = 3000;

/** A thread serves many views in turn and remembers only the last, so the answers are kept with the State. */
const answersAbout = memoize((_: StateOrComparison) => new LRUCache<string, string>({ max: ANSWERS_KEPT }));

export class SharedView {
  /** Weak, or a view that nobody uses would keep an old state of the whole cluster alive. */
  private last?: { readonly whole: WeakRef<State>; readonly view: State };

  constructor(
    private readonly open: OpenContext,
    private readonly identity: Identity,
    private readonly restriction: Restriction,
  ) {}

  readonly latest = (): State => {
    const { state: whole } = unwrap(this.open.state());
    if (this.last?.whole.deref() !== whole)
      this.last = { whole: new WeakRef(whole), view: viewOf(whole, this.identity, this.restriction, this.last?.view) };
    return this.last.view;
  };

  async audit(
    auditorIn: (lane: Lane) => Auditor,
    job: Job,
    asker: Asker,
  ): Promise<{ json: string; state: StateOrComparison }> {
    const now = this.latest();
    // What a caller proposed or pasted is theirs alone, and is not kept.
    const key = bringsWork(job) || job.viewer ? undefined : JSON.stringify(job);
    const known = key === undefined ? undefined : answersAbout(now).get(key);
    if (known !== undefined) return { json: known, state: now };
    const size = now.file.snapshot.roles.length + now.file.snapshot.bindings.length;
    const lane = bringsWork(job) ? "brought" : size > LARGE_OBJECTS ? "large views" : "small views";
    const answer = await auditorIn(lane).ask(job, this.latest, asker);
    if (key !== undefined) answersAbout(answer.state).set(key, answer.json);
    return answer;
  }
}
