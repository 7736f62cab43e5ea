/** What a file's name tells about it. */
const MANIFEST = /\.(?:ya?ml|jsonl?|ndjson|tfstate)$|(?:^|[/\\])Kustomization$/i;
const TERRAFORM_JSON = /\.(?:tf|tofu|tfvars)\.json$/i;
const INERT =
  /\.(?:md|rst|adoc|png|jpe?g|gif|svg|ico|webp|pdf|woff2?|ttf|css|html|mp4)$|(?:^|[/\\])(?:LICEN[CS]E|README|NOTICE|OWNERS|CODEOWNERS|\.git\w+)$/i;

export function isManifestName(file: string): boolean {
  return MANIFEST.test(file) && !TERRAFORM_JSON.test(file);
}

/** Prose, pictures and the like, which need not be opened to know that they grant nothing. */
export function isInertName(file: string): boolean {
  return INERT.test(file);
}

/** A file that is named by itself is read as manifests whatever its extension, unless that is one of these. */
export function isProgramName(file: string): boolean {
  return /\.(?:tf|tofu|tfvars|hcl|jsonnet|libsonnet|cue|tgz|zip)$/i.test(file) || TERRAFORM_JSON.test(file);
}

/** Folders of parts that others build on. */
export const SHARED_FOLDER = /^_?(?:bases?|common|shared|components?|upstream)$/;
/** Folders of what is only tried out. */
export const TRIAL_FOLDER = /^(?:tests?|testdata|e2e|examples?|samples?|ci|hack)$/;
