/** Recognises, in text that cannot be evaluated, what would grant access if it were applied or run. */

/** Kinds whose name alone says that they grant, or bring in what may. */
const KINDS =
  "(?:Cluster)?Role(?:Binding)?(?:List)?|HelmRelease|HelmChart(?:Config)?|ApplicationSet|RBACDefinition|ClusterServiceVersion";
/** A key and its separator in YAML, JSON (also within a string), HCL or TOML. */
const key = (name: string): string => String.raw`\b(?:${name})\\?["']?\s{0,40}[:=]\s{0,40}\\?["']?`;

const HAS_VERSION = new RegExp(key("apiVersion"));
const GRANTING_OBJECT = new RegExp(
  [
    String.raw`${key("kind")}(?:${KINDS})\b`,
    String.raw`${key("apiVersion")}(?:rbac\.authorization\.k8s\.io|(?:kustomize|helm)\.toolkit\.fluxcd\.io|operators\.coreos\.com|capsule\.clastix\.io|user\.openshift\.io)/`,
    key("roleRef|aggregationRule|repoURL|mapRoles|mapUsers"),
  ].join("|"),
);

/** Whether the text holds a manifest that grants access, in any syntax and however templated. */
export function holdsGrantingManifest(text: string): boolean {
  return HAS_VERSION.test(text) && GRANTING_OBJECT.test(text);
}

/** The rest of one command. */
const ARGUMENTS = String.raw`[^\n;|&]{0,400}?`;
const KUBECTL = String.raw`(?:kubectl|KUBECTL|\boc|\bk)\b`;
const RBAC_RESOURCE = String.raw`(?:clusterrole(?:binding)?|rolebinding)s?\b`;

const GRANTING_COMMAND = new RegExp(
  [
    String.raw`\b(?:create|patch|edit|replace|label|set\s+subject)\s+(?:-\S{1,80}\s+(?:[^-\s]\S{0,80}\s+)?){0,6}${RBAC_RESOURCE}`,
    String.raw`${KUBECTL}${ARGUMENTS}\s(?:create|patch|edit)\s${ARGUMENTS}(?:(?<=\s)roles?[\s/]|aws-auth\b)`,
    String.raw`\s--clusterrole[=\s]|\bauth\s+reconcile\b|\bcertificate\s+approve\b`,
    String.raw`\badd-(?:cluster-role|role|scc)-to-(?:user|group)\b|\badm\s+groups\s+(?:new|add-users|sync)\b`,
    String.raw`${KUBECTL}${ARGUMENTS}\s(?:apply|create|replace)\s${ARGUMENTS}(?:(?:-[fk]|--filename|--kustomize)[=\s]*["']?(?:https?://|github\.com|git@|<\(|\$\{?\(?\w*(?:URL|url)))`,
    String.raw`(?:\b(?:curl|wget|envsubst|sed|base64|helm|ytt|jsonnet|sops)\b|https?://)[^\n]{0,600}?\|\s*[^\n|]{0,40}?${KUBECTL}${ARGUMENTS}\s(?:apply|create|replace)\b`,
    String.raw`\b(?:helm3?|HELM)\b${ARGUMENTS}\s(?:install|upgrade)\s(?<!plugin install\s)`,
    String.raw`\bhelmfile\b${ARGUMENTS}\s(?:apply|sync)\b|\bhelm_(?:remote|resource)\(`,
    String.raw`\b(?:flux\s+(?:bootstrap|install|create\s+(?:tenant|helmrelease|kustomization))|argocd\s+app(?:set)?\s+(?:create|set)|(?:istioctl|linkerd|cilium|olm)\s+install|clusterctl\s+init|kapp\s+deploy)\b`,
    String.raw`\bcreate\s+(?:iamidentitymapping|accessentry)\b|\b(?:(?:create|update)-access-entry|associate-access-policy)\b`,
    String.raw`\badd-iam-policy-binding\b${ARGUMENTS}roles/(?:container|owner|editor)|\brole\s+assignment\s+create\b${ARGUMENTS}(?:Kubernetes|managedClusters)|--aad-admin-group-object-ids`,
    String.raw`\b(?:create|patch|replace)_(?:cluster|namespaced)_role(?:_binding)?\(`,
  ].join("|"),
);

/** A script without its lines of comment, and with each continued line joined. */
export function commandsOf(script: string): string {
  return script
    .split(/\r?\n/)
    .filter((line) => !/^\s*(?:#(?![{!@])|$)/.test(line) || (line.includes("{{") && line.includes("}}")))
    .join("\n")
    .replace(/[\\`]\n[ \t]*/g, " ");
}

/** Whether the script creates roles or bindings, or installs what the files do not show. */
export function runsGrantingCommand(script: string): boolean {
  const commands = commandsOf(script).replace(/^[ \t]*@?(?:echo|printf)\s(?:(?!\$\()[^\n|;&`>])*$/gm, "");
  return GRANTING_COMMAND.test(commands);
}
