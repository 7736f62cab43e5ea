/** Finds Kubernetes' audit events in what log services export. */
import { isRecord, textAt } from "@rolegraph/manifests";
import { capitalized } from "@rolegraph/rbac";
import type { AuditEvent } from "./audit-event.ts";
import { fromGkeEntry } from "./gke.ts";
import { LIST_KEYS } from "./records.ts";

/** Where CloudWatch, Azure Monitor and log shippers put the event, as an object or as its text. */
const ENVELOPES = [
  "message",
  "@message",
  "properties",
  "log",
  "log_s",
  "_source",
  "jsonPayload",
  "textPayload",
  "line",
];
const MAX_ENVELOPES = 6;

function parsed(value: unknown): unknown {
  try {
    return typeof value === "string" && value.includes("{") ? JSON.parse(value.slice(value.indexOf("{"))) : value;
  } catch {
    return undefined;
  }
}

/** A row of Azure's table AKSAudit has the event's fields with capitals, and its objects perhaps as text. */
function fromAksTable(row: AuditEvent): AuditEvent {
  const fields = ["user", "impersonatedUser", "objectRef", "responseStatus", "annotations", "requestObject"];
  return {
    ...Object.fromEntries(fields.map((field) => [field, parsed(row[capitalized(field)])])),
    ...{ auditID: row.AuditId, stage: row.Stage, verb: row.Verb, requestURI: row.RequestUri },
    requestReceivedTimestamp: row.RequestReceivedTime ?? row.TimeGenerated,
  };
}

/** Exports mix the audit log with the control plane's other logs. */
function isOfAnotherLog(record: AuditEvent): boolean {
  const stream =
    textAt(record, "logStreamName") ??
    textAt(record, "logStream") ??
    textAt(record, "category") ??
    textAt(record, "Category");
  const service = textAt(record, "protoPayload", "serviceName");
  const field = textAt(record, "field");
  return (
    stream?.includes("audit") === false || (service ?? "k8s.io") !== "k8s.io" || (field ?? "@message") !== "@message"
  );
}

/** A part of a row of CloudWatch Logs Insights, which is no record by itself. */
export function isField(record: unknown): boolean {
  return textAt(record, "field") !== undefined;
}

/** The events in a record. Undefined stands for a part that should have been an event, and is none. */
export function eventsIn(value: unknown, depth = 0): (AuditEvent | undefined)[] {
  const record = parsed(value);
  if (depth > MAX_ENVELOPES) return [undefined];
  if (Array.isArray(record)) return record.flatMap((item) => eventsIn(item, depth + 1));
  if (!isRecord(record)) return [undefined];
  if (typeof record.verb === "string" && isRecord(record.user)) return [record];
  if (isOfAnotherLog(record)) return [];
  if (typeof record.Verb === "string" && record.User) return [fromAksTable(record)];
  if (isRecord(record.protoPayload)) return [fromGkeEntry(record)];
  const key = [...LIST_KEYS, ...ENVELOPES].find((each) => record[each]);
  return key === undefined ? [undefined] : eventsIn(record[key], depth + 1);
}
