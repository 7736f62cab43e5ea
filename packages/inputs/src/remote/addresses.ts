/** The addresses of git repositories, as git, kustomize, Flux and Argo CD take them. */

/** `host/owner/name`, whatever the scheme, user, port, letter case and ending. It holds no password. */
export function repositoryNameOf(url: string): string {
  const bare = url
    .trim()
    .replace(/^git::/i, "")
    .replace(/[?#].*/s, "");
  const hasScheme = /^[a-z][a-z\d+.-]*:\/\//i.test(bare);
  const address = hasScheme ? bare.replace(/^[^:]*:\/\//, "") : bare;
  return address
    .replace(/^[^/]*@/, "")
    .replace(hasScheme ? /^([^/:]+):(?:\d+(?=\/|$))?/ : /^([^/:]+):/, "$1/")
    .replace(/\/+/g, "/")
    .replace(/(?:\.git)?\/?$/i, "")
    .toLowerCase()
    .replace(/^(?:www|ssh|altssh)\.(?=github\.com|gitlab\.com|bitbucket\.org|dev\.azure\.com)/, "")
    .replace(/^dev\.azure\.com\/v3\/([^/]+\/[^/]+)\//, "dev.azure.com/$1/_git/");
}

/** Without the user and the query, either of which may hold a token. */
export function withoutSecrets(text: string): string {
  return text.replace(/(:\/\/)[^/\s"']*@/g, "$1").replace(/(:\/\/[^\s"'?]*)\?[^\s"']*/g, "$1");
}

export interface RemoteFolder {
  readonly url: string;
  readonly ref: string;
  readonly folder: string;
}

/** Splits a kustomization's remote base where kustomize does. */
export function remoteFolderOf(reference: string): RemoteFolder | undefined {
  const [address = "", query] = reference
    .trim()
    .replace(/^git::/i, "")
    .split("?");
  const [, host, rest] = /^([a-z][a-z\d+.-]*:\/\/[^/]*\/|[\w.-]+@[^/:]+[/:]|github\.com[/:])(.+)$/i.exec(address) ?? [];
  if (host === undefined || rest === undefined) return undefined;
  const ends = [
    /^(.*?_git\/[^/]+)(.*)$/,
    /^(.*?)\/\/(.*)$/,
    /^(.*?\.git)(\/.*|)$/,
    host.startsWith("file:") ? /^(.*)()$/ : /^([^/]+\/[^/]+)(.*)$/,
  ];
  const [, repository, folder = ""] = ends.map((each) => each.exec(rest)).find(Boolean) ?? [];
  const parameters = new URLSearchParams(query);
  if (repository === undefined) return undefined;
  return {
    url: (/^github\.com/i.test(host) ? "https://github.com/" : host) + repository,
    ref: parameters.get("ref") ?? parameters.get("version") ?? "HEAD",
    folder: folder.replace(/^\/+/, ""),
  };
}
