/** Pages to print and sign: one file each, without scripts. */
import type { Table } from "./tables.ts";

const STYLE = `
@page { size: landscape; margin: 14mm }
body { max-width: 1200px; margin: 32px auto; padding: 0 16px; font: 12px/1.45 Inter, system-ui, sans-serif; color: #181c25 }
h1 { margin: 0; font-size: 22px } p { margin: 4px 0 } small, .muted, thead { color: #596273 } small { display: block; min-width: 130px }
table { width: 100%; margin-top: 18px; border-collapse: collapse }
th, td { padding: 5px 10px 5px 0; border-bottom: 1px solid #e3e6eb; text-align: left; vertical-align: top; overflow-wrap: break-word }
tbody th { padding-top: 16px; border-color: #181c25; font-size: 13px } tr { break-inside: avoid } tr:has(th) { break-after: avoid }
.remark { padding: 4px 10px; border-left: 3px solid #8f5200; background: #fff5e0 }
.error { color: #ba2230 } .warning { color: #8f5200 } tbody:has(th) td:last-child { white-space: nowrap }
footer { display: flex; gap: 40px; margin-top: 56px; break-inside: avoid } footer span { flex: 1; border-top: 1px solid #181c25 }
@media print { body { max-width: none; margin: 0; padding: 0 } }`;

export function escapeMarkup(text: string): string {
  return text
    .replace(/[\p{Cc}\p{Cs}\uFFFE\uFFFF\u202A-\u202E\u2066-\u2069]/gu, " ")
    .replace(/[&<>"']/g, (char) => `&#${char.charCodeAt(0)};`);
}

export function element(name: string, text: string, className?: string): string {
  return `<${name}${className ? ` class="${className}"` : ""}>${escapeMarkup(text)}</${name}>`;
}

/** `about` are lines for the heading, such as the source and the time. `bodies` are markup. */
export function printablePage(
  title: string,
  about: readonly string[],
  remarks: readonly string[],
  header: readonly string[],
  bodies: readonly string[],
): string {
  return [
    '<!doctype html>\n<html lang="en">\n<meta charset="utf-8">',
    `<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">`,
    `${element("title", title)}\n<style>${STYLE}\n</style>\n${element("h1", title)}`,
    ...about.map((line) => element("p", line, "muted")),
    ...remarks.map((remark) => element("p", remark, "remark")),
    `<table>\n<thead><tr>${header.map((each) => element("th", each)).join("")}</tr></thead>`,
    ...bodies,
    "</table>\n<footer><span>Reviewed by</span><span>Date</span><span>Signature</span></footer>\n</html>\n",
  ].join("\n");
}

export function tablePage(
  title: string,
  about: readonly string[],
  remarks: readonly string[],
  { header, rows }: Table,
): string {
  const lines = rows.map((row) => `<tr>${row.map((cell) => element("td", cell)).join("")}</tr>`);
  return printablePage(title, about, remarks, header, ["<tbody>", ...lines, "</tbody>"]);
}
