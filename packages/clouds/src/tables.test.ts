import { expect, test } from "vitest";
import { predefinedGkeRole } from "./gke-export.ts";
import { AKS_ROLES } from "./tables/aks.ts";
import { EKS_POLICIES } from "./tables/eks.ts";

const triplesOf = (name) =>
  new Set(
    EKS_POLICIES[`AmazonEKS${name}Policy`].flatMap(({ apiGroups, resources, verbs }) =>
      apiGroups.flatMap((group) =>
        resources.flatMap((resource) => verbs.map((verb) => `${group} ${resource} ${verb}`)),
      ),
    ),
  );

test("EKS's policies have the published numbers of requests, and each holds the one before", () => {
  const [view, edit, admin] = ["View", "Edit", "Admin"].map(triplesOf);
  expect([view.size, edit.size, admin.size]).toEqual([168, 372, 389]);
  expect([[...view].filter((each) => !edit.has(each)), [...edit].filter((each) => !admin.has(each))]).toEqual([[], []]);
});

test.each([
  ["container.admin", 413],
  ["container.editor", 389],
  ["editor", 389],
  ["owner", 412],
  ["container.developer", 370],
  ["container.viewer", 158],
  ["viewer", 166],
  ["container.clusterAdmin", 8],
  ["container.clusterViewer", 3],
  ["storage.objectViewer", 0],
])("GKE's roles/%s has %d permissions", (name, count) => {
  expect(predefinedGkeRole(`roles/${name}`)).toHaveLength(count);
});

test.each([
  ["7f6c6a51-bcf8-42ba-9220-52d62157d7db", "Reader", 31, 0],
  ["a7ffa36f-339b-4b5c-8bdf-e2c188b2c0eb", "Writer", 35, 0],
  ["3498e952-d568-435e-9b2c-8d77e338d7f7", "Admin", 1, 4],
  ["b1ff04bb-8a4e-4dc4-8eb5-8693973ce19b", "Cluster Admin", 1, 0],
])("Azure's role %s is RBAC %s, with %d data actions less %d", (id, name, given, taken) => {
  const { parts, ...role } = AKS_ROLES[id];
  expect([role.name, parts[0].permissions.length, parts[0].excluded.length]).toEqual([
    `Azure Kubernetes Service RBAC ${name}`,
    given,
    taken,
  ]);
});
