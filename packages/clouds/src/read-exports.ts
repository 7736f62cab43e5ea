/** Reads member lists together with the clouds' exports. It is apart from the rest, since it brings the tables of roles. */
import { type ManifestFile, MEMBERS_PROBLEM } from "@rolegraph/manifests";
import { type ExportReader, type Prefixes, readMembers } from "@rolegraph/manifests/members";
import { type Cloud, count, joinWords, type Snapshot, UserError } from "@rolegraph/rbac";
import { AksExport } from "./aks-export.ts";
import { CLOUD_NAMES, exportHint } from "./commands.ts";
import { GkeExport } from "./gke-export.ts";

/** Signs of what a cloud's command printed, where that is not the export. */
const SIGNS: readonly (readonly [Cloud, RegExp])[] = [
  ["eks", /\barn:aws[\w-]*:|^ACCESSENTR|\beks:|aws: error/m],
  ["gke", /\broles\/[a-z]|gserviceaccount\.com|\bgcloud\b|\bprojectId\b|\bselfLink\b.*googleapis/],
  ["aks", /Microsoft\.(?:Authorization|ContainerService)|\/subscriptions\/|\baz login\b|Azure Kubernetes Service/i],
];

function exportReader(): ExportReader {
  const [gke, aks] = [new GkeExport(), new AksExport()];
  return {
    add: (value, source) => !Array.isArray(value) && (gke.add(value, source) || aks.add(value, source)),
    refusalOf({ name, text }) {
      const [cloud] = SIGNS.find(([, sign]) => sign.test(text)) ?? [];
      return (
        cloud &&
        new UserError(
          `${name} seems to come from ${CLOUD_NAMES[cloud]}, but is not its export of who has access, as JSON or YAML.`,
          exportHint(cloud),
        )
      );
    },
    finish(entries, report) {
      const { undescribed, clusters } = entries;
      if (clusters.size > 1)
        throw new UserError(
          `The access entries are those of several clusters, ${joinWords([...clusters], 3)}.`,
          "Give those of one cluster at a time.",
        );
      if (undescribed.length > 0 && entries.list()?.members.length === 0)
        throw new UserError("The file lists access entries without their groups and policies.", exportHint("eks"));
      if (undescribed.length > 0)
        report({
          code: MEMBERS_PROBLEM,
          severity: "error",
          message: `${count(undescribed.length, "access entry is", "access entries are")} listed and not described: ${joinWords(undescribed, 3)}. ${exportHint("eks")}`,
        });
      const found = [gke.finish(), aks.finish()];
      const clouds: Cloud[] = [...(gke.isGiven ? (["gke"] as const) : []), ...(aks.isGiven ? (["aks"] as const) : [])];
      const omissions = [
        ...entries.omissions.map((what) => ({ cloud: "eks" as const, what })),
        ...(aks.lacksAssignments ? [{ cloud: "aks" as const, what: "the role assignments" }] : []),
      ];
      const [grants, roles] = [found.flatMap((each) => each.grants), found.flatMap((each) => each.roles)];
      return {
        ...((clouds.length > 0 || grants.length > 0) && { clouds, grants, roles }),
        ...(omissions.length > 0 && { omissions }),
      };
    },
  };
}

/** As `readMembers`. */
export function readExports(files: readonly ManifestFile[], prefixes?: Prefixes): Snapshot {
  return readMembers(files, prefixes, exportReader());
}
