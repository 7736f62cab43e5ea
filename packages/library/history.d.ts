import type { History } from "./dist/index.js";

/**
 * The history of one context in the folder of `rolegraph record`, for `ask`. `context` may be left out if only one is
 * recorded. Needs Node.
 */
export function openHistory(folder: string, context?: string): Promise<History & { close(): void }>;
