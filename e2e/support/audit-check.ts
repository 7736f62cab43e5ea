import assert from "node:assert/strict";
import { readFileSync } from "node:fs";

/** What the API server logged of Rolegraph's own requests. */
export function requestsOfRolegraph(plane) {
  const lines = readFileSync(plane.auditLog, "utf8").split("\n").slice(0, -1);
  return lines.filter((line) => line.includes('"userAgent":"rolegraph"')).map((line) => JSON.parse(line));
}

/** Every control plane of the suite ends with this check. */
export function assertOnlyRead(plane) {
  const offending = requestsOfRolegraph(plane).filter(({ verb, objectRef: { resource } = {} }) =>
    verb === "create"
      ? !["selfsubjectreviews", "subjectaccessreviews"].includes(resource)
      : !["get", "list", "watch"].includes(verb) || ["secrets", "configmaps"].includes(resource),
  );
  assert.deepEqual(
    offending.map(({ verb, requestURI }) => `${verb} ${requestURI}`),
    [],
  );
}
