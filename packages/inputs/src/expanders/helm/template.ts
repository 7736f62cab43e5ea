/** Parses Go templates as far as their structure goes: text, actions, branches and named templates. */

interface Placed {
  readonly template: Template;
  readonly line: number;
  /** The branches around it in its own template, the outermost first. */
  readonly branches: readonly Branch[];
}

export interface Text extends Placed {
  readonly type: "text";
  /** Without the white space that its neighbours trim. */
  readonly text: string;
}

export interface Action extends Placed {
  readonly type: "action";
  /** What stands between the braces. */
  readonly text: string;
  readonly start: number;
  readonly end: number;
  readonly trimsAfter: boolean;
}

export interface Branch {
  /** Its `if`, `else`, `with` or `range`. */
  readonly head: Action;
  /** The heads that decide whether it is taken: its own, and those before it in its block. */
  readonly conditions: readonly Action[];
  readonly body: Node[];
}

interface Block {
  readonly type: "block";
  readonly branches: Branch[];
}

export type Leaf = Text | Action;
export type Node = Leaf | Block;

/** A file's own body, or a named template in it. */
export interface Template {
  /** Below the outermost chart's folder. */
  readonly file: string;
  readonly name?: string;
  readonly head?: Action;
  readonly body: Node[];
  /** In order, with the heads of its branches. */
  readonly leaves: Leaf[];
  readonly branches: Branch[];
}

export const STRING = /"(?:[^"\\\n]|\\.)*"|`[^`]*`|'(?:[^'\\\n]|\\.)*'/g;
const OPENING = /\{\{(-\s)?/g;
const INSIDE = new RegExp(`${STRING.source}|/\\*[^]*?\\*/|(\\s-)?\\}\\}`, "g");
const MAX_DEPTH = 100;

interface Token extends Pick<Action, "text" | "start" | "end" | "trimsAfter"> {
  readonly trimsBefore: boolean;
}

function* tokensIn(source: string): Generator<Token> {
  for (let at = 0; ;) {
    OPENING.lastIndex = at;
    const opening = OPENING.exec(source);
    if (!opening) return;
    const from = (INSIDE.lastIndex = OPENING.lastIndex);
    let closing = INSIDE.exec(source);
    while (closing && !closing[0].endsWith("}}")) closing = INSIDE.exec(source);
    if (!closing) return;
    at = INSIDE.lastIndex;
    const text = source.slice(from, closing.index).trim();
    yield { text, start: opening.index, end: at, trimsBefore: Boolean(opening[1]), trimsAfter: Boolean(closing[1]) };
  }
}

/** The file's body comes first. Text that helm would refuse is parsed as well as it can be. */
export function parseTemplates(file: string, source: string): [Template, ...Template[]] {
  const templateOf = (name?: string, head?: Action): Template => ({
    file,
    name,
    head,
    body: [],
    leaves: [],
    branches: [],
  });
  const templates: [Template, ...Template[]] = [templateOf()];
  type Frame = { template: Template; body: Node[]; branches: readonly Branch[]; block?: Block };
  let frame: Frame = { template: templates[0], body: templates[0].body, branches: [] };
  const outer: Frame[] = [];
  let [at, line, trims] = [0, 1, false];

  const advance = (to: number): string => {
    const passed = source.slice(at, to);
    for (let index = passed.indexOf("\n"); index >= 0; index = passed.indexOf("\n", index + 1)) line++;
    at = to;
    return passed;
  };
  const add = (leaf: Leaf): void => {
    frame.body.push(leaf);
    frame.template.leaves.push(leaf);
  };
  const addText = (to: number, trimsEnd: boolean): void => {
    const [first, raw] = [line, advance(to)];
    const trimmed = trims ? raw.trimStart() : raw;
    const text = trimsEnd ? trimmed.trimEnd() : trimmed;
    if (text !== "") add({ type: "text", text, line: first, template: frame.template, branches: frame.branches });
  };
  const branchOf = (block: Block, head: Action): Frame => {
    const branch = { head, conditions: [...(block.branches.at(-1)?.conditions ?? []), head], body: [] };
    block.branches.push(branch);
    head.template.branches.push(branch);
    head.template.leaves.push(head);
    return { template: head.template, body: branch.body, branches: [...head.branches, branch], block };
  };

  for (const { trimsBefore, ...token } of tokensIn(source)) {
    addText(token.start, trimsBefore);
    const action: Action = { ...token, type: "action", line, template: frame.template, branches: frame.branches };
    advance(token.end);
    trims = token.trimsAfter;
    const keyword =
      outer.length < MAX_DEPTH ? /^(?:if|with|range|else|end|define|block)\b/.exec(token.text)?.[0] : undefined;
    if (keyword === "end") frame = outer.pop() ?? frame;
    else if (keyword === "else" && frame.block)
      frame = branchOf(frame.block, { ...action, branches: frame.branches.slice(0, -1) });
    else if (keyword === "define" || keyword === "block") {
      if (keyword === "block") add({ ...action, text: token.text.replace("block", "template") });
      const template = templateOf(token.text.match(STRING)?.[0].slice(1, -1), action);
      templates.push(template);
      outer.push(frame);
      frame = { template, body: template.body, branches: [] };
    } else if (keyword) {
      const block: Block = { type: "block", branches: [] };
      frame.body.push(block);
      outer.push(frame);
      frame = branchOf(block, action);
    } else if (!token.text.startsWith("/*")) add(action);
  }
  addText(source.length, false);
  return templates;
}

/** An action with its strings emptied, for looking at its code alone. */
export const codeOfAction = ({ text }: Leaf): string => text.replace(STRING, '""');

export function isHead(leaf: Leaf): boolean {
  return leaf.type === "action" && /^(?:if|with|range|else)\b/.test(leaf.text);
}
