/** Keeps a user's comments through an edit that rewrites or removes the lines that they are on. */

import { EVENT_ID } from "js-yaml";
import type { YamlOutline } from "../text/yaml-outline.ts";
import { lineStart } from "./spans.ts";

function commentsIn({ text, events }: YamlOutline): string[] {
  const scalars = events.flatMap((event) => (event.type === EVENT_ID.SCALAR && event.valueStart >= 0 ? event : []));
  const comments: string[] = [];
  let from = 0;
  for (const { valueStart, valueEnd } of [...scalars, { valueStart: text.length, valueEnd: text.length }]) {
    comments.push(...(text.slice(from, valueStart).match(/#.*/g) ?? []));
    from = valueEnd;
  }
  return comments;
}

/** `edited`, with each comment that the edit lost on a line of its own, above the line of the offset `at`. */
export function withCommentsKept(outline: YamlOutline, edited: string, at: number): string {
  const lines = edited.split("\n");
  const lost = commentsIn(outline).filter((comment) => {
    const kept = lines.findIndex((line) => line.endsWith(comment));
    if (kept >= 0) lines.splice(kept, 1);
    return kept < 0;
  });
  const start = lineStart(outline.text, at);
  const indent = /^ */.exec(outline.text.slice(start))?.[0] ?? "";
  return edited.slice(0, start) + lost.map((comment) => `${indent}${comment}\n`).join("") + edited.slice(start);
}
