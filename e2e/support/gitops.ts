/** Small repositories of Flux and Argo CD, and the questions that tests ask of them. */
import path from "node:path";
import { toYaml } from "@rolegraph/manifests";
import { findRenderers } from "../../scripts/test-tools.ts";
import { rolegraph, rolegraphJson } from "./command.ts";
import { scratchRepository } from "./repository.ts";

export const REMOTE = "https://git.example.test/team/infra";
export const toolEnv = () => ({
  PATH: [...Object.values(findRenderers() ?? {}).map((each) => path.dirname(each)), process.env.PATH].join(
    path.delimiter,
  ),
  NO_PROXY: "127.0.0.1",
});

export const yaml = (...objects) => objects.map((each) => toYaml(each)).join("---\n");
export const object = (apiVersion, kind, id, rest) => {
  const [name, namespace] = id.split("/").reverse();
  return { apiVersion, kind, metadata: { name, namespace }, ...rest };
};

/** `id` is NAME or NAMESPACE/NAME. */
export const bind = (role, user, id = user, kind = id.includes("/") ? "RoleBinding" : "ClusterRoleBinding") =>
  object("rbac.authorization.k8s.io/v1", kind, id, {
    roleRef: { apiGroup: "rbac.authorization.k8s.io", kind: "ClusterRole", name: role },
    subjects: [{ kind: "User", name: user }],
  });
/** A RoleBinding that names no namespace. */
export const bindHere = (role, user, name = user) => bind(role, user, name, "RoleBinding");
export const ADMIN = yaml(bind("cluster-admin", "mallory"));

const OWN = { kind: "GitRepository", name: "flux-system", namespace: "flux-system" };
export const kustomization = (name, folder, spec) =>
  object("kustomize.toolkit.fluxcd.io/v1", "Kustomization", `flux-system/${name}`, {
    spec: { interval: "5m", prune: true, sourceRef: OWN, path: folder, ...spec },
  });
export const helmRelease = (id, chart, spec) =>
  object("helm.toolkit.fluxcd.io/v2", "HelmRelease", id, {
    spec: { chart: { spec: typeof chart === "string" ? { chart, sourceRef: OWN } : chart }, ...spec },
  });
export const fluxSource = (kind, id, spec) => object("source.toolkit.fluxcd.io/v1", kind, id, { spec });

/** What `flux bootstrap` leaves in a cluster's folder. */
export const bootstrapped = (cluster, url = `ssh://git@git.example.test/team/infra.git`) => ({
  [`clusters/${cluster}/flux-system/kustomization.yaml`]: "resources: [gotk-sync.yaml]\n",
  [`clusters/${cluster}/flux-system/gotk-sync.yaml`]: yaml(
    fluxSource("GitRepository", "flux-system/flux-system", { url, ref: { branch: "main" } }),
    kustomization("flux-system", `./clusters/${cluster}`),
  ),
});

export const application = (
  name,
  source,
  destination = { server: "https://kubernetes.default.svc", namespace: name },
) =>
  object("argoproj.io/v1alpha1", "Application", `argocd/${name}`, {
    spec: {
      destination,
      ...(Array.isArray(source) ? { sources: source } : { source: { repoURL: REMOTE, ...source } }),
    },
  });

/** A chart that binds `user` to `role`, cluster-wide if `wide` is set. */
export const chartAt = (folder, version = "1.0.0", role = "view") => ({
  [`${folder}/Chart.yaml`]: `apiVersion: v2\nname: app\nversion: ${version}\n`,
  [`${folder}/values.yaml`]: `role: ${role}\nuser: app\nwide: false\nhost: a\n`,
  [`${folder}/templates/rbac.yaml`]: `apiVersion: rbac.authorization.k8s.io/v1
kind: {{ if .Values.wide }}Cluster{{ end }}RoleBinding
metadata:
  name: {{ .Release.Name }}
roleRef: {kind: ClusterRole, name: {{ .Values.role }}}
subjects: [{kind: User, name: {{ .Values.user | quote }}}]
`,
  [`${folder}/templates/settings.yaml`]:
    "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: {{ .Release.Name }}}\ndata: {host: {{ .Values.host | quote }}}\n",
});

export function repository(files) {
  const made = scratchRepository(files);
  made.git("remote", "add", "origin", "git@git.example.test:Team/infra.git");
  const options = (env) => ({ cwd: made.cwd, env: { ...toolEnv(), ...env } });
  const run = (args, env) => rolegraph(args, options(env));
  const json = (args, env) => rolegraphJson(args, options(env));
  return {
    ...made,
    run,
    json,
    /** Each of the repository's own grants as "CONTEXT: USER ROLE NAMESPACE/BINDING", and the reasons of the gaps. */
    async picture(flags = "--render", env) {
      const { items, unread } = await json(`who-can get pods --anywhere -f . ${flags}`.trim(), env);
      const grants = items.flatMap(({ context, subject, grants: own }) =>
        own.flatMap(({ binding: { source, namespace, name }, role }) =>
          source
            ? `${context ? `${context}: ` : ""}${subject.name} ${role.name} ${namespace ? `${namespace}/` : ""}${name}`
            : [],
        ),
      );
      return { grants: [...new Set(grants)].sort(), gaps: unread.map(({ reason }) => reason), items };
    },
    /** The gate's answer on these changes to the files. */
    async gate(change, flags = "--render", env) {
      made.write(change);
      const { status, stdout, stderr } = await run(
        `diff --since main -f . --fail-on risk -o json ${flags}`.trim(),
        env,
      );
      made.git("reset", "--hard");
      made.git("clean", "-fd");
      // An error would stop every pull request, and so prove nothing about this one.
      if (stdout === "" || JSON.parse(stdout).unreachable?.length) throw new Error(stderr);
      return { status, ...JSON.parse(stdout) };
    },
  };
}
