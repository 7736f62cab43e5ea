import { readFileSync } from "node:fs";
import path from "node:path";
import {
  type Address,
  contentOfLink,
  encodeLinkData,
  formatAddress,
  formatPermalink,
  isLocalLink,
  parseAddress,
  parseView,
  shareView,
  SHORT_LINK_CHARS,
  standalonePage,
  withLinkSource,
} from "@rolegraph/links";
import { ask } from "@rolegraph/questions";
import { count, hasMemberLists, UserError } from "@rolegraph/rbac";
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
  if (view !== undefined) return parseView(view);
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
  examples: ["link on-call --base-url https://rolegraph.example.com/ --demo", "link -o html --demo > cluster.html"],
  isOneDocument: () => true,
  flags(each) {
    each
      .argument("[role]", "open this role's graph")
      .option("-n, --namespace <name>", "the Role's namespace, or the subject's scope")
      .option("--view <address>", "any other view, as the app's address has it: 'who-can?verb=get&resource=secrets'")
      .addOption(baseUrlOption())
      .option("--whole", "carry all objects, not only those that the view needs")
      .option("--with-members", "also carry who is in which group, which is personal data")
      .addOption(
        new Option("--pointer", "point at the live cluster, and carry none of its objects").conflicts([
          "whole",
          "filename",
          "demo",
        ]),
      );
    return withSource(withOutput(withIdentity(each), "html"), { fleet: false });
  },
  async run(run, options, [role]) {
    const [isPage, { withMembers }] = [options.output === "html", options];
    if (isPage && options.pointer) throw new UserError("An HTML file always carries its data.", "Drop --pointer.");
    const { about, state } = await run.load(options);
    // A link carries its own gaps, so making it is no claim about them.
    const made = { answer: ask(state, "summary", {}), verdict: "pass" } as const;
    const context = options.pointer ? run.cluster : undefined;
    if (options.pointer && !context)
      throw new UserError(
        "A pointer needs a live cluster, and the source is none.",
        "Drop --pointer to carry the objects. To point at the past, put at=TIME into --view.",
      );
    const { view: asked, file } = contentOfLink(about, viewOf(role, options), options.whole ?? isPage, withMembers);
    const sender = { isPointer: context !== undefined, hasOwnMembers: options.members !== undefined, withMembers };
    const { hash, carries } = await shareView(formatAddress(asked), sender, () => Promise.resolve(about));
    const view = parseAddress(hash);
    if (context && carries.length > 0) run.note([`beside the pointer, the link holds ${carries.join("; ")}.`]);
    if (hasMemberLists(state.file.snapshot) && !withMembers && view.screen !== "roles")
      run.note(["who is in which group is left out, and the link says so. --with-members carries it."]);
    if (isPage) {
      const page = readFileSync(path.join(WEB_ROOT, "standalone.html"), "utf8");
      return { ...made, text: () => standalonePage(page, view, encodeLinkData(file, withMembers)) };
    }
    const source: Readonly<Record<string, string>> = context
      ? { context: context.name, cluster: (await import("@rolegraph/cluster")).fingerprintOf(context) ?? "" }
      : { source: "link", data: encodeLinkData(file, withMembers) };
    const url = options.baseUrl + formatPermalink(withLinkSource(view, source));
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
