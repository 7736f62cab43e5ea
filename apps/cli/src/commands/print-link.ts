import { readFileSync } from "node:fs";
import path from "node:path";
import {
  type Address,
  encodeChange,
  encodeLinkData,
  faultOfAddress,
  formatPermalink,
  isLocalLink,
  MEMBERS_WITHHELD,
  parseAddress,
  SCREEN_NAMES,
  SHORT_LINK_CHARS,
  sliceFor,
  standalonePage,
} from "@rolegraph/links";
import { ask } from "@rolegraph/questions";
import { count, hasMemberLists, joinWords, UserError } from "@rolegraph/rbac";
import { memberListsOf } from "@rolegraph/sources";
import { EXIT } from "../failure.ts";
import { conclude } from "../output/problems.ts";
import { write } from "../output/stdout.ts";
import { print, printJson, warn } from "../output/terminal.ts";
import { WEB_ROOT } from "../paths.ts";
import { load } from "../source.ts";
import type { LinkOptions } from "./link.ts";

function viewOf(
  role: string | undefined,
  { view, as, asGroup = [], namespace, change, delete: deletions }: LinkOptions,
): Address {
  if (view !== undefined) {
    const address = parseAddress(view.replace(/^[^#]*#/, ""));
    if (address.screen === "" || SCREEN_NAMES.some((name) => name === address.screen)) return address;
    throw new UserError(
      `There is no screen "${address.screen}".`,
      `A view starts with ${joinWords(SCREEN_NAMES, Infinity, "or")}.`,
    );
  }
  const pairs = [["role", role], ["user", as], ...asGroup.map((group) => ["group", group]), ["namespace", namespace]];
  const params = new URLSearchParams(pairs.filter((pair): pair is [string, string] => pair[1] !== undefined));
  const screen =
    role !== undefined
      ? "roles"
      : params.has("user") || params.has("group")
        ? "subjects"
        : (change ?? deletions)
          ? "changes"
          : "overview";
  return { screen, params };
}

export async function printLink(role: string | undefined, options: LinkOptions): Promise<void> {
  const [isPage, { withMembers }] = [options.output === "html", options];
  if (isPage && options.pointer) throw new UserError("An HTML file always carries its data.", "Drop --pointer.");
  const { state, comparison, context } = await load(options, "all");
  const view = viewOf(role, options);
  const { params } = view;
  const fault = faultOfAddress(view);
  if (fault) throw new UserError(fault, "Copy the view from the app's address bar.");
  conclude(ask(state, "summary", {}), EXIT.ok);
  const change = comparison?.change;
  if (change) params.set("change", encodeChange(change, withMembers));
  if (change && view.screen !== "changes") params.set("after", "1");
  // Cutting the slice also fails early for a role that is not there.
  const slice = sliceFor(state, view, withMembers);
  const file = (options.whole || isPage || change ? undefined : slice) ?? (comparison?.before ?? state).file;
  if (hasMemberLists(state.file.snapshot) && !withMembers && view.screen !== "roles")
    warn(["note: who is in which group is left out, and the link says so. --with-members carries it."]);
  if (options.pointer && options.members)
    params.set(
      "members",
      withMembers ? encodeLinkData({ snapshot: memberListsOf(state.file.snapshot) }, true) : MEMBERS_WITHHELD,
    );
  if (isPage)
    return write(
      standalonePage(
        readFileSync(path.join(WEB_ROOT, "standalone.html"), "utf8"),
        view,
        encodeLinkData(file, withMembers),
      ),
    );

  const source: Readonly<Record<string, string>> =
    options.pointer && context
      ? { context: context.name, cluster: (await import("@rolegraph/cluster")).fingerprintOf(context) ?? "" }
      : { source: "link", data: encodeLinkData(file, withMembers) };
  for (const [key, value] of Object.entries(source)) params.set(key, value);
  for (const key of ["source", "context", "cluster", "stored", "data"]) if (!(key in source)) params.delete(key);
  const url = options.baseUrl + formatPermalink(view);
  if (isLocalLink(url))
    warn(["note: it opens where Rolegraph runs on the reader's own machine. --base-url names a shared one."]);
  if (url.length > SHORT_LINK_CHARS)
    warn([
      `note: the link has ${count(url.length, "character")}, and chat programs may cut it. -o html makes a file instead.`,
    ]);
  if (options.output === "json") await printJson({ items: [{ url, slice: options.pointer ? undefined : file.slice }] });
  else print([url]);
}
