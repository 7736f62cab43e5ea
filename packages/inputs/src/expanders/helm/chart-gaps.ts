/** The gaps that a rendered chart leaves. */
import path from "node:path";
import { dig, textAt, valuesIn, withoutInertValues } from "@rolegraph/manifests";
import { groupBy, joinWords, unique } from "@rolegraph/rbac";
import type { RemoteCache } from "../../remote/cache.ts";
import type { BuildGap } from "../expander.ts";
import { ChartAccess, switchesOf } from "./access.ts";
import { type OpenChoice, openChoicesIn, withContext } from "./branches.ts";
import { type Chart, type Dependency, remoteOf } from "./chart.ts";
import { Dependencies } from "./dependencies.ts";
import { type Instance, layersUnder } from "./instances.ts";
import type { Piece } from "./outline.ts";
import type { Rendering } from "./render.ts";
import type { Template } from "./template.ts";

const IGNORE = "or ignore the chart in rolegraph.yaml.";

interface Rendered {
  readonly shown: string;
  readonly instances: readonly Instance[];
  readonly rendering: Rendering;
  readonly hasValues: boolean;
  readonly remotes: RemoteCache;
}

function namesOf(instance: Instance | undefined): string[] {
  return instance ? [`chart:${instance.chart.name}`, ...namesOf(instance.parent)] : [];
}

/** All that is known of a dependency whose files are not at hand, or are not in git. */
export function contentOfDependency(dependency: Dependency, parent: Instance): string {
  const { name, version, repository, key, entry } = dependency;
  const values = layersUnder(parent.layers, key).flatMap(
    (each) => JSON.stringify(withoutInertValues(each.values)) ?? [],
  );
  const set = values.filter((each) => each !== "{}");
  return [name, version, textAt(entry, "version"), repository, ...set, ...switchesOf(dependency, parent)].join("\n");
}

/** What was rendered and joins up with the pieces: the bindings of a role that they alter, and the roles that they may bind. */
function counterpartsOf(
  pieces: readonly Piece[],
  source: string,
  objects: readonly { source: string; value: unknown }[],
): string[] {
  const roles = objects.filter(({ value }) => /^(?:Cluster)?Role$/.test(textAt(value, "kind") ?? ""));
  const nameOf = ({ value }: { value: unknown }): string => textAt(value, "metadata", "name") ?? "";
  const altered = pieces.some(({ keys }) => keys[0] === "rules")
    ? roles.filter((each) => each.source === source).map(nameOf)
    : [];
  const bindings = objects
    .filter(({ value }) => altered.includes(textAt(value, "roleRef", "name") ?? ""))
    .map(({ value }) =>
      JSON.stringify([dig(value, "kind"), dig(value, "metadata", "namespace"), dig(value, "subjects")]),
    );
  const bindsByTemplate = pieces.some(({ keys, leaf }) => keys[0] === "roleRef" && leaf.type === "action");
  return [...bindings, ...(bindsByTemplate ? roles.map(nameOf) : [])];
}

/** `unused`: the templates that helm passed over, as those that .helmignore names. */
export function gapsOfRendering(
  top: Chart,
  { shown, instances, rendering, hasValues, remotes }: Rendered,
): { gaps: BuildGap[]; unused: string[] } {
  const { marks, documents } = rendering;
  const access = new ChartAccess(new Dependencies(top, (template) => marks.has(template, "")));
  const objects = documents
    .filter(({ text }) => /^kind:.*Role/m.test(text))
    .flatMap(({ source, text }) => (valuesIn(text) ?? []).map((value) => ({ source, value })));
  const gaps: BuildGap[] = [];
  const unused: string[] = [];
  const sourcesRendered = new Set(documents.map(({ source }) => source));

  const choicesIn = (template: Template, pieces: Piece[], instance: Instance): (OpenChoice & { among: Piece[] })[] => {
    const workloads = access.workloadsIn(template);
    const unseen = workloads.filter(
      ({ keys, branches }) =>
        /^serviceAccount(?:Name)?$/.test(keys.at(-1) ?? "") &&
        branches.some((each) => !marks.has(each, instance.prefix)),
    );
    return [
      ...openChoicesIn(pieces, instance, access, marks).map((choice) => ({ ...choice, among: pieces })),
      ...openChoicesIn(unseen, instance, access, marks).map((choice) => ({
        ...choice,
        reason: "a branch that chooses a workload's service account was not rendered",
        among: workloads,
      })),
    ];
  };

  for (const instance of instances) {
    const { chart, prefix, parent, dependency } = instance;
    const add = (
      file: string,
      line: number,
      gap: Pick<BuildGap, "reason" | "hint" | "content"> & Partial<BuildGap>,
    ): void =>
      void gaps.push({
        type: "unrendered-branch",
        source: { file: path.join(shown, file), line },
        names: namesOf(instance),
        ...gap,
      });
    for (const each of chart.missing) {
      const remote = remoteOf(each);
      const { cause, hint } = remote
        ? remotes.whyMissing(remote)
        : {
            cause: "is not in charts/",
            hint: "Give its repository as an address or a file:// path in the repository, or commit it.",
          };
      add(chart.folder + each.file, each.line, {
        type: "unexpanded",
        names: [`chart:${each.name}`],
        reason: `the dependency ${each.name} ${cause}`,
        hint,
        content: contentOfDependency(each, instance),
      });
    }

    const templates = access.templatesOf(instance);
    const nameOf = ({ file }: Template): string => file.slice(chart.folder.length);
    const wasRun = (template: Template): boolean =>
      marks.has(template, prefix) || sourcesRendered.has(prefix + nameOf(template));
    if (parent && !templates.some(wasRun)) {
      const isSwitched =
        ["condition", "tags"].some((key) => dig(dependency?.entry, key)) || parent.parent !== undefined;
      const content = hasValues && isSwitched ? "" : access.wholeContentOf(instance, false);
      if (content !== "")
        add(parent.chart.folder + (dependency?.file ?? "Chart.yaml"), dependency?.line ?? 1, {
          reason: `the subchart ${chart.name} could write RBAC objects and was not rendered`,
          hint: `Give the values that you deploy with --values, ${IGNORE}`,
          content,
        });
      continue;
    }
    for (const template of templates) {
      const pieces = access.rbacIn(template, instance);
      if (!wasRun(template) && !parent && templates.some(wasRun))
        unused.push(chart.files.get(nameOf(template))?.real ?? "");
      else if (!wasRun(template) && pieces.length > 0)
        add(template.file, 1, {
          reason: "the template could write RBAC objects and was not rendered",
          hint: `Check .helmignore, ${IGNORE}`,
          content: access.contentOf(pieces, instance),
        });
      else
        for (const { at, reason, restsOnValues, pieces: own, among } of choicesIn(template, pieces, instance)) {
          if (restsOnValues && hasValues) continue;
          const whole = withContext(own, among);
          add(at.template.file, at.line, {
            reason,
            hint: restsOnValues
              ? `Give the values that you deploy with --values, ${IGNORE}`
              : `Review it by hand, ${IGNORE}`,
            content: [
              access.contentOf(whole, instance),
              ...counterpartsOf(whole, prefix + nameOf(template), objects),
            ].join("\n"),
          });
        }
    }
  }
  return { gaps: merged([...gaps, ...gapsOfOtherValues(shown, instances, access)]), unused };
}

/** A file such as values-prod.yaml can change an RBAC object without any branch. Those in ci/ are for the chart's own tests. */
function gapsOfOtherValues(shown: string, instances: readonly Instance[], access: ChartAccess): BuildGap[] {
  const [top] = instances;
  const files = unique(top?.layers.map(({ name }) => name) ?? []).filter(
    (name) => name !== "" && !name.startsWith("ci/"),
  );
  return files.flatMap((name) =>
    instances.flatMap((instance): BuildGap | [] => {
      const pieces = access
        .templatesOf(instance)
        .flatMap((each) => [...access.rbacIn(each, instance), ...access.workloadsIn(each)]);
      const contentWith = (...names: string[]): string =>
        access.contentOf(pieces, { ...instance, layers: instance.layers.filter((each) => names.includes(each.name)) });
      const content = contentWith("", name);
      if (content === contentWith("")) return [];
      return {
        type: "unrendered-branch",
        source: { file: path.join(shown, name), line: 1 },
        names: namesOf(top),
        unlessUsed: top?.chart.files.get(name)?.real ?? name,
        reason: "these values bear on access, and the chart was not rendered with them",
        hint: `Give the file with --values, ${IGNORE}`,
        content: `${name}\n${content}`,
      };
    }),
  );
}

/** One gap for each file and cause, at the first of its lines. */
function merged(gaps: readonly BuildGap[]): BuildGap[] {
  return [...groupBy(gaps, ({ source, reason, hint }) => [source.file, reason, hint].join("\n")).values()].flatMap(
    (same) => {
      const [line = 1, ...others] = unique(same.map(({ source }) => source.line)).sort((a, b) => a - b);
      const more =
        others.length > 0
          ? ` (also at ${others.length > 1 ? "lines" : "line"} ${joinWords(others.map(String), 6)})`
          : "";
      const content = same.map((each) => each.content).join("\n");
      return same
        .slice(0, 1)
        .map((first) => ({ ...first, source: { ...first.source, line }, reason: first.reason + more, content }));
    },
  );
}
