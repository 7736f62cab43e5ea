/** Every leaf of a JSON value as `path:type`, such as `items[].subject.name:string`. Label keys are data, not fields. */
export function fieldsOf(value, path = "", found = new Set()) {
  if (Array.isArray(value)) for (const item of value) fieldsOf(item, `${path}[]`, found);
  else if (typeof value !== "object" || value === null || /abels$/.test(path)) found.add(`${path}:${typeof value}`);
  else for (const [key, each] of Object.entries(value)) fieldsOf(each, path ? `${path}.${key}` : key, found);
  return [...found].sort();
}
