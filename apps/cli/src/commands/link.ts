import { Command, InvalidArgumentError, Option } from "commander";
import { withExamples, withIdentity, withOutput, withSource, type CommonOptions } from "../options.ts";

export type LinkOptions = CommonOptions<"html"> & {
  readonly baseUrl: string;
  readonly view?: string;
  readonly whole?: boolean;
  readonly pointer?: boolean;
  readonly withMembers?: boolean;
};

function baseUrl(text: string): string {
  if (!/^https?:/i.test(text) || !URL.canParse(text))
    throw new InvalidArgumentError("Give an address such as https://rolegraph.example.com/.");
  const { origin, pathname } = new URL(text);
  return origin + pathname;
}

export function baseUrlOption(): Option {
  return new Option("--base-url <url>", "where the link's reader opens Rolegraph")
    .argParser(baseUrl)
    .default("http://127.0.0.1:7222/");
}

export function linkCommand(): Command {
  const command = new Command("link")
    .description("make a link, or one HTML file, that opens a view without any cluster")
    .argument("[role]", "open this role's graph")
    .option("-n, --namespace <name>", "the Role's namespace, or the subject's scope")
    .option("--view <address>", "any other view, as the app's address has it: 'who-can?verb=get&resource=secrets'")
    .addOption(baseUrlOption())
    .option("--whole", "carry all objects, not only those that the view needs")
    .option("--with-members", "also carry who is in which group, which is personal data")
    .addOption(
      new Option("--pointer", "carry no data: point at the live cluster").conflicts(["whole", "filename", "demo"]),
    );
  withSource(withOutput(withIdentity(command), "html"));
  withExamples(
    command,
    "link admin -f deploy/ --base-url https://rolegraph.example.com/",
    "link -f main/ --change pull-request/",
    "link -o html > cluster.html",
  );
  // Loaded on demand, so that no other command waits for the link format's libraries.
  return command.action(async (role: string | undefined, options: LinkOptions) =>
    (await import("./print-link.ts")).printLink(role, options),
  );
}
