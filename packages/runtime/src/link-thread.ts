/** A short link may inflate a thousandfold, so it is unpacked off the event loop. */
import type { LinkReader } from "@rolegraph/sources";
import { LRUCache } from "lru-cache";
import type { LinkJob } from "./audit-messages.ts";
import { JobThread } from "./job-thread.ts";
import type { Asker } from "./turns.ts";

export interface SharedLink {
  /** Of the context that the link is about. */
  readonly name?: string;
  isReadableBy(reader: LinkReader): Promise<boolean>;
}

export class LinkThread {
  private readonly thread: JobThread<LinkJob>;
  private readonly names = new LRUCache<string, { name?: string }>({ max: 1000 });

  /** `script` is the built `@rolegraph/runtime/audit-worker`. */
  constructor(script: URL) {
    this.thread = new JobThread(script);
  }

  /** `id` is a hash of the data. Throws a UserError for data that is no link's. */
  async open(id: string, link: string, asker: Asker): Promise<SharedLink> {
    const ask = async (reader?: LinkReader): Promise<{ name?: string; isReadable: boolean }> =>
      JSON.parse(await this.thread.run({ link, reader }, asker)) as { name?: string; isReadable: boolean };
    const { name } = this.names.get(id) ?? (await ask());
    this.names.set(id, { name });
    return { name, isReadableBy: async (reader) => (await ask(reader)).isReadable };
  }

  close(): void {
    this.thread.close();
  }
}
