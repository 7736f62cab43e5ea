/** How far a long audit has come. Audits are synchronous, so the thread that runs them passes this on as they go. */

export interface Progress {
  readonly stage: string;
  readonly done: number;
  readonly total: number;
}

const EVERY_MS = 200;

let listener: ((progress: Progress) => void) | undefined;

export function onProgress(report: (progress: Progress) => void): void {
  listener = report;
}

/** The items, which may grow meanwhile. Going through them is reported if it takes long. */
export function* tracked<Item>(stage: string, items: readonly Item[]): Generator<Item> {
  let due = Date.now() + EVERY_MS;
  for (let done = 0; done < items.length; done++) {
    if (listener && Date.now() >= due) {
      listener({ stage, done, total: items.length });
      due = Date.now() + EVERY_MS;
    }
    yield items[done] as Item;
  }
}
