/** Comlink keeps only an error's message. */
import { describeError, UserError } from "@rolegraph/rbac";
import { transferHandlers } from "comlink";

/** On both sides, so that what the worker throws reaches the page with its hint and kind. */
export function keepErrorDetails(): void {
  const own = transferHandlers.get("throw");
  transferHandlers.set("throw", {
    canHandle: (value): value is { value: unknown } => own?.canHandle(value) ?? false,
    serialize: ({ value }: { value: unknown }) => [describeError(value), []],
    deserialize({ message, hint, kind }: ReturnType<typeof describeError>) {
      throw new UserError(message, hint, kind);
    },
  });
}
