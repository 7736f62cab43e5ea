/** Reads a template as the YAML that it would write if every branch were taken: which object and field each piece belongs to. */
import {
  type Action,
  type Branch,
  codeOfAction,
  type Leaf,
  type Node,
  STRING,
  type Template,
  type Text,
} from "./template.ts";

export interface OutlinedObject {
  /** The text of its `kind` and its `apiVersion`, in all branches. */
  kind: string;
  apiVersion: string;
  /** Those of the two that a value decides. */
  readonly open: Set<string>;
  readonly pieces: Piece[];
}

/** A line of text, or an action that writes something. */
export interface Piece {
  readonly leaf: Leaf;
  readonly text: string;
  readonly object: OutlinedObject;
  /** The keys above it, and its own. */
  readonly keys: readonly string[];
  /** Whether it continues a line, as a name does. */
  readonly isInline: boolean;
  /** Whether it starts an item of a list at the object's top, such as a rule or a subject. */
  readonly isItem: boolean;
  /** The branches around it, also in the templates that include its own. */
  readonly branches: readonly Branch[];
  readonly calls: readonly Action[];
}

const MAX_PIECES = 200_000;
const MAX_CALLS = 20;
const CALL = /^(?:include|template)\s+"([^"]+)"/;
const LAYOUT = /^\s*(?:n?indent \d+|trim|quote|trunc \d+|trimSuffix "")\s*$/;
const SILENT = /^(?:\$\w*\s*:?=|fail\b|break$|continue$)/;
const KEY = /^(-\s+)?["']?([\w./-]+)["']?\s*:(?:\s|$)/;

/** The name of the template whose output the action passes on as it is. */
export function calledBy(action: Leaf): string | undefined {
  let code = codeOfAction(action);
  while (/\([^()]*\)/.test(code)) code = code.replace(/\([^()]*\)/g, "");
  return code
    .split("|")
    .slice(1)
    .every((step) => LAYOUT.test(step))
    ? CALL.exec(action.text)?.[1]
    : undefined;
}

interface Context extends Pick<Piece, "branches" | "calls"> {
  readonly indent: number;
}

export function outline(template: Template, definitionsOf: (name: string) => readonly Template[]): Piece[] {
  const pieces: Piece[] = [];
  const objectOf = (kind = "", apiVersion = ""): OutlinedObject => ({ kind, apiVersion, open: new Set(), pieces: [] });
  let object = objectOf();
  let stack: readonly { indent: number; key: string }[] = [];
  let line = "";
  let comment: { leaf: Text; context: Context } | undefined;

  const add = (leaf: Leaf, text: string, isInline: boolean, isItem: boolean, { branches, calls }: Context): void => {
    const keys = stack.map(({ key }) => key);
    const [key] = keys;
    if (keys.length === 1 && (key === "kind" || key === "apiVersion")) {
      if (leaf.type === "text") object[key] += ` ${text.replace(KEY, "")}`;
      else object[key] += ` ${text.match(STRING)?.join(" ") ?? ""}`;
      if (leaf.type === "action" && !/^(?:print )?"[^"]*"$/.test(text)) object.open.add(key);
    }
    const piece = { leaf, text, object, keys, isInline, isItem, branches, calls };
    pieces.push(piece);
    object.pieces.push(piece);
  };
  const closeTo = (indent: number): void => void (stack = stack.filter((each) => each.indent < indent));

  /** A comment that a branch opens hides the rest of the line only where that branch is taken. */
  const endComment = ({ branches }: Context): void => {
    if (!comment || comment.context.branches.every((each) => branches.includes(each))) return;
    add(comment.leaf, "#", true, false, comment.context);
    [line, comment] = [line.replace(/#.*/, ""), undefined];
  };

  const addText = (leaf: Text, context: Context): void =>
    leaf.text.split("\n").forEach((segment, index) => {
      if (index > 0) [line, comment] = ["", undefined];
      if (segment.trim() !== "") endComment(context);
      if (line.trim() === "" && segment.trimStart().startsWith("#")) comment = { leaf, context };
      const [before, text] = [line, segment.trim()];
      line += segment;
      if (text === "" || line.trimStart().startsWith("#")) return;
      if (context.indent === 0 && /^---(?:\s|$)/.test(segment)) {
        [object, stack, line] = [objectOf(), [], ""];
        if (text.length > 3 && !/^---\s+#/.test(text)) add(leaf, text, false, false, context);
        return;
      }
      if (before.trim() !== "") return add(leaf, text, true, false, context);
      const indent = context.indent + line.length - line.trimStart().length;
      const isListed = /^-(?:\s|$)/.test(text);
      closeTo(indent + (isListed ? 1 : 0));
      const isItem = isListed && stack.length === 1;
      const [, dash = "", key] = KEY.exec(text) ?? [];
      if (key !== undefined) stack = [...stack, { indent: indent + dash.length, key }];
      add(leaf, text, false, isItem, context);
    });

  const addAction = (action: Action, context: Context): void => {
    if (SILENT.test(action.text)) return;
    const [, newLine, width] = /\b(n?)indent\s+(\d+)/.exec(codeOfAction(action)) ?? [];
    if (newLine) [line, comment] = ["", undefined];
    const name = calledBy(action);
    const isOpen = context.calls.length < MAX_CALLS && pieces.length < MAX_PIECES && !context.calls.includes(action);
    const definitions = name !== undefined && isOpen ? definitionsOf(name) : [];
    const indent = context.indent + Number(width ?? 0);
    for (const { body } of definitions) addAll(body, { ...context, indent, calls: [...context.calls, action] });
    if (definitions.length > 0) return;
    const isInline = line.trim() !== "";
    // A list may stand at the depth of its key, but not a map such as the labels.
    const isList =
      /^(?:rules|subjects)$/.test(stack.at(-1)?.key ?? "") || (indent + line.length > 0 && stack.length === 1);
    if (!isInline) closeTo(indent + line.length + (isList ? 1 : 0));
    add(action, action.text, isInline, !isInline && stack.length === 1, context);
    line += "x";
  };

  const addAll = (nodes: readonly Node[], context: Context): void => {
    for (const node of nodes) {
      if (node.type === "text") addText(node, context);
      else if (node.type === "action") addAction(node, context);
      else {
        const before = { object, stack, line, kind: object.kind, apiVersion: object.apiVersion };
        for (const branch of node.branches) {
          ({ stack, line } = before);
          addAll(branch.body, { ...context, branches: [...context.branches, branch] });
        }
        // What follows continues either the object before the block or the last one in it.
        if (object !== before.object)
          object = objectOf(before.kind + object.kind, before.apiVersion + object.apiVersion);
      }
    }
  };

  addAll(template.body, { branches: [], calls: [], indent: 0 });
  return pieces;
}
