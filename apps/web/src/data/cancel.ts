import { UserError } from "@rolegraph/rbac";

export class Cancelled extends UserError {}

let controller = new AbortController();

/** Aborts, with Cancelled as its reason, when the user cancels the work that is under way now. */
export function cancellation(): AbortSignal {
  return controller.signal;
}

export function cancelWork(): void {
  const cancelled = controller;
  controller = new AbortController();
  cancelled.abort(new Cancelled("The analysis was cancelled.", "Nothing that you typed is lost."));
}
