import type { AnswerOf, PolicyTexts } from "@rolegraph/questions";
import { listOfGap, unique } from "@rolegraph/rbac";
import { Contexts, FullAccess } from "@rolegraph/runtime";
import { unwrap } from "@rolegraph/sources";
import { collectDefaultMetrics, Counter, Gauge, Histogram, Registry } from "prom-client";

const SECONDS = [0.005, 0.025, 0.1, 0.25, 1, 2.5, 10, 30];

/** What Prometheus scrapes. Labels hold names of contexts, questions and checks, and never of a user or an object. */
export class Metrics {
  private readonly registry = new Registry();
  private readonly registers = [this.registry];
  readonly answers = new Histogram({
    name: "rolegraph_answer_duration_seconds",
    help: "From a question's arrival to the end of its answer.",
    labelNames: ["question", "code"],
    buckets: SECONDS,
    registers: this.registers,
  });
  readonly reconnects = new Counter({
    name: "rolegraph_watch_reconnects_total",
    help: "Watches that were opened again after a failure.",
    labelNames: ["context"],
    registers: this.registers,
  });
  readonly reviews = new Counter({
    name: "rolegraph_viewer_reviews_total",
    help: "SubjectAccessReviews of viewers' rights, by outcome: allowed, denied or failed.",
    labelNames: ["context", "outcome"],
    registers: this.registers,
  });
  private readonly up = this.gauge("rolegraph_context_up", "1 while the context is read and followed, else 0.");
  private readonly staleness = this.gauge(
    "rolegraph_context_stale_seconds",
    "How long the context's data has been behind its cluster.",
  );
  private readonly unread = this.gauge(
    "rolegraph_context_unread_lists",
    "The lists that the server's account could not read in full.",
  );
  private readonly failedChecks = this.gauge(
    "rolegraph_checks_failed",
    "The checks of --policy that are not known to hold.",
  );
  private readonly violations = this.gauge(
    "rolegraph_check_violations",
    "The violations of each check of --policy.",
    "check",
  );

  constructor(private readonly policy: PolicyTexts | undefined) {
    collectDefaultMetrics({ register: this.registry });
  }

  get contentType(): string {
    return this.registry.contentType;
  }

  /** The contexts that a scrape tells about: the current one, and those that are open. */
  static contextsOf(contexts: Contexts): string[] {
    return unique([
      ...contexts.list().flatMap(({ name, current }) => (current ? name : [])),
      ...contexts.opened().map(([name]) => name),
    ]);
  }

  async scrape(contexts: Contexts, isWanted: () => boolean): Promise<string> {
    await contexts.isReady();
    const opened = new Map(contexts.opened());
    const checked = await Promise.all(
      [...opened.keys()].map(async (context) => [context, await this.checksIn(contexts, context, isWanted)] as const),
    );
    for (const gauge of [this.up, this.staleness, this.unread, this.failedChecks, this.violations]) gauge.reset();
    for (const context of Metrics.contextsOf(contexts)) {
      const open = opened.get(context);
      const stale = open?.health().stale;
      this.up.set({ context }, Number(open !== undefined && !stale));
      this.reconnects.inc({ context }, 0);
      if (!open) continue;
      this.staleness.set({ context }, stale ? (Date.now() - Date.parse(stale.since)) / 1000 : 0);
      this.unread.set({ context }, unwrap(open.state()).state.policy.snapshot.gaps.filter(listOfGap).length);
    }
    for (const [context, checks] of checked) {
      if (checks) this.failedChecks.set({ context }, checks.filter(({ verdict }) => verdict !== "holds").length);
      for (const { name, violations } of checks ?? []) this.violations.set({ context, check: name }, violations);
    }
    return this.registry.metrics();
  }

  /** Decided for the scrape, on the audit thread, which remembers the verdicts until the cluster changes. */
  private async checksIn(
    contexts: Contexts,
    context: string,
    isWanted: () => boolean,
  ): Promise<AnswerOf<"check">["checks"] | undefined> {
    if (!this.policy) return undefined;
    const view = await new FullAccess(contexts).use(context);
    return (
      JSON.parse(
        await view.answer({ name: "check", params: { ...this.policy, limit: 0 } }, { isWanted }),
      ) as AnswerOf<"check">
    ).checks;
  }

  private gauge(name: string, help: string, ...labels: readonly string[]): Gauge {
    return new Gauge({ name, help, labelNames: ["context", ...labels], registers: this.registers });
  }
}
