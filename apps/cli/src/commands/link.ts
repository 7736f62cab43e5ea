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
import { Option } from "commander";
import type { CommandDefinition } from "../command.ts";
import { baseUrlOption, type CommonOptions, withIdentity, withOutput, withSource } from "../options.ts";
import { WEB_ROOT } from "../paths.ts";

type LinkOptions = CommonOptions<"html"> & {
  readonly baseUrl: string;
  readonly view?: string;
  readonly whole?: boolean;
  readonly pointer?: boolean;
  readonly withMembers?: boolean;
};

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

export const command: CommandDefinition<LinkOptions> = {
  description: "make a link, or one HTML file, that opens a view without any cluster",
  examples: [
    "link admin -f deploy/ --base-url https://rolegraph.example.com/",
    "link -f main/ --change pull-request/",
    "link -o html > cluster.html",
  ],
  flags(each) {
    each
      .argument("[role]", "open this role's graph")
      .option("-n, --namespace <name>", "the Role's namespace, or the subject's scope")
      .option("--view <address>", "any other view, as the app's address has it: 'who-can?verb=get&resource=secrets'")
      .addOption(baseUrlOption())
      .option("--whole", "carry all objects, not only those that the view needs")
      .option("--with-members", "also carry who is in which group, which is personal data")
      .addOption(
        new Option("--pointer", "carry no data: point at the live cluster").conflicts(["whole", "filename", "demo"]),
      );
    return withSource(withOutput(withIdentity(each), "html"), { fleet: false });
  },
  async run(run, options, [role]) {
    const [isPage, { withMembers }] = [options.output === "html", options];
    if (isPage && options.pointer) throw new UserError("An HTML file always carries its data.", "Drop --pointer.");
    const { state, comparison } = await run.load(options);
    const view = viewOf(role, options);
    const { params } = view;
    const fault = faultOfAddress(view);
    if (fault) throw new UserError(fault, "Copy the view from the app's address bar.");
    // A link carries its own gaps, so making it is no claim about them.
    const made = { answer: ask(state, "summary", {}), verdict: "pass" } as const;
    const change = comparison?.change;
    if (change) params.set("change", encodeChange(change, withMembers));
    if (change && view.screen !== "changes") params.set("after", "1");
    // Cutting the slice also fails early for a role that is not there.
    const slice = sliceFor(state, view, withMembers);
    const file = (options.whole || isPage || change ? undefined : slice) ?? (comparison?.before ?? state).file;
    if (hasMemberLists(state.file.snapshot) && !withMembers && view.screen !== "roles")
      run.note(["who is in which group is left out, and the link says so. --with-members carries it."]);
    if (options.pointer && options.members)
      params.set(
        "members",
        withMembers ? encodeLinkData({ snapshot: memberListsOf(state.file.snapshot) }, true) : MEMBERS_WITHHELD,
      );
    if (isPage) {
      const page = readFileSync(path.join(WEB_ROOT, "standalone.html"), "utf8");
      return { ...made, text: () => standalonePage(page, view, encodeLinkData(file, withMembers)) };
    }
    const context = run.cluster;
    const source: Readonly<Record<string, string>> =
      options.pointer && context
        ? { context: context.name, cluster: (await import("@rolegraph/cluster")).fingerprintOf(context) ?? "" }
        : { source: "link", data: encodeLinkData(file, withMembers) };
    for (const [key, value] of Object.entries(source)) params.set(key, value);
    for (const key of ["source", "context", "cluster", "stored", "data"]) if (!(key in source)) params.delete(key);
    const url = options.baseUrl + formatPermalink(view);
    if (isLocalLink(url))
      run.note(["it opens where Rolegraph runs on the reader's own machine. --base-url names a shared one."]);
    if (url.length > SHORT_LINK_CHARS)
      run.note([
        `the link has ${count(url.length, "character")}, and chat programs may cut it. -o html makes a file instead.`,
      ]);
    return {
      ...made,
      json: () => ({ items: [{ url, slice: options.pointer ? undefined : file.slice }] }),
      lines: () => [url],
    };
  },
};
