/** Finds the places in a rendered chart where another cluster, an upgrade or other values would give other RBAC objects. */
import { getOrCreate, groupBy, unique } from "@rolegraph/rbac";
import { ChartAccess } from "./access.ts";
import { Dependencies, valuePathsIn, valuesAt } from "./dependencies.ts";
import type { Instance } from "./instances.ts";
import { Marks, RANDOM } from "./instrument.ts";
import type { Piece } from "./outline.ts";
import { type Action, type Branch, codeOfAction, isHead, type Leaf, STRING } from "./template.ts";

/** What differs from one cluster or one run to the next. */
const CLUSTER = /(?<![\w.$])(?:lookup|getHostByName)\b|\b(?:Capabilities|IsUpgrade|IsInstall|Revision)\b/;
const NOT_VALUES = /\b(?:Release|Template)\b/;
const NAME_OVERRIDE = /^(?:full)?name(?:space)?Override$/;

/** A branch that was not taken, or an action that chooses without a branch. */
interface Choice {
  readonly at: Action;
  readonly reason: string;
  readonly pieces: Set<Piece>;
}

export interface OpenChoice extends Choice {
  readonly restsOnValues: boolean;
}

const actionsAmong = (leaves: Iterable<Leaf>): Action[] => [...leaves].filter((leaf) => leaf.type === "action");
const asksCluster = (leaf: Leaf): boolean =>
  leaf.type === "action" && (CLUSTER.test(leaf.text) || RANDOM.test(codeOfAction(leaf)));
const isEmpty = (value: unknown): boolean => value === null || value === "";

function hasOwnWords(leaf: Leaf): boolean {
  if (leaf.type === "text") return /\w/.test(leaf.text);
  if (isHead(leaf)) return /^(?:else )?(?:with|range)\b/.test(leaf.text) && leaf.text.includes('"');
  const words = leaf.text.replace(/\b(?:include|template|required)\s+"[^"]*"/g, "").match(STRING) ?? [];
  return (
    /\b(?:true|false)\b/.test(leaf.text) ||
    words.some((each) => each !== '"default"' && /\w/.test(each.replace(/%\w/g, "")))
  );
}

/** The usual `fullname` leaves out the chart's name if the release's holds it, and ends with the same value either way. */
function isSharedSuffix({ head, conditions: [first] }: Branch, keys: readonly string[]): boolean {
  const block = head.template.branches.filter(({ conditions }) => conditions[0] === first);
  const endsWithValue = ({ body }: Branch): boolean =>
    body.some((node) => node.type === "action" && node.text.includes(`.Values.${keys.join(".")} | trunc`));
  return (
    /^if contains \$name \$?\.Release\.Name$/.test(first?.text ?? "") && block.length > 1 && block.every(endsWithValue)
  );
}

/**
 * Whether a branch only puts one name in the place of another, from values that nobody sets, as the usual `fullname`
 * does. That says no more than `{{ .Values.name | default … }}`.
 */
function onlyRenames(
  branch: Branch,
  pieces: readonly Piece[],
  { layers }: Instance,
  dependencies: Dependencies,
): boolean {
  if (!pieces.every(({ isInline, leaf, branches }) => isInline || (leaf.type === "text" && !branches.includes(branch))))
    return false;
  const leaves = [
    ...dependencies.closureOf(branch.head.template.leaves.filter(({ branches }) => branches.includes(branch))),
  ];
  const written = actionsAmong(leaves).filter(({ text }) => !/^(?:else )?if\b/.test(text));
  const paths = written
    .flatMap(({ text }) => valuePathsIn(text))
    .filter((keys) => !NAME_OVERRIDE.test(keys.at(-1) ?? ""));
  return (
    !leaves.some((leaf) => hasOwnWords(leaf) || asksCluster(leaf) || /\bFiles\b/.test(leaf.text)) &&
    paths.every((keys) => valuesAt(layers, keys).every(isEmpty) || isSharedSuffix(branch, keys))
  );
}

/** Whether the object may grant more where a branch that was taken is passed over. */
function mayHoldBack(branch: Branch, piece: Piece, behind: readonly Leaf[], dependencies: Dependencies): boolean {
  const { head, conditions } = branch;
  const dependsOnCluster = (): boolean => [...dependencies.closureOf(conditions)].some(asksCluster);
  // The other branches of a block speak for themselves.
  const isAlone =
    conditions.length === 1 && !head.template.branches.some((each) => each.conditions[0] === head && each !== branch);
  const index = piece.branches.indexOf(branch);
  if (index < 0) {
    const replaces = ({ type, text, branches }: Leaf): boolean =>
      type === "action" &&
      branches.at(-1) === branch &&
      /^\$\w+\s*=|\b(?:set|unset|\w*[mM]erge\w*)\s/.test(text) &&
      !/\bappend\b/.test(text);
    return (isAlone && !head.text.startsWith("range") && behind.some(replaces)) || dependsOnCluster();
  }
  // A branch that was taken for one item or one caller may have been passed over for another.
  const repeats =
    head.template.name !== undefined ||
    piece.branches.slice(0, index).some((each) => each.head.text.startsWith("range"));
  if (repeats && dependsOnCluster()) return true;
  // Leaving out an object or an item grants nothing. Leaving out resourceNames, or the end of a name, may.
  const { pieces } = piece.object;
  const first = pieces.find(({ branches }) => branches.includes(branch));
  const adds =
    !piece.isInline && (piece.leaf.type === "action" || /^(?:-\s|(?:rules|subjects|namespace):)/.test(piece.text));
  const isPart = pieces.some(({ keys, branches }) => keys[0] === "kind" && !branches.includes(branch));
  return isAlone && piece === first && !adds && isPart && piece.keys[0] !== "kind";
}

/** Each `break` and `continue` of the loops around a piece. */
function exitsAround({ branches }: Piece): Leaf[] {
  return branches.flatMap((loop) =>
    loop.head.text.startsWith("range")
      ? loop.head.template.leaves.filter(
          (leaf) => leaf.type === "action" && /^(?:break|continue)$/.test(leaf.text) && leaf.branches.includes(loop),
        )
      : [],
  );
}

export function openChoicesIn(
  pieces: readonly Piece[],
  instance: Instance,
  access: ChartAccess,
  marks: Marks,
): OpenChoice[] {
  const { dependencies } = access;
  const isUntaken = (branch: Branch): boolean => !marks.has(branch, instance.prefix);
  const choices = new Map<Action, Choice & { branch?: Branch }>();
  const note = (at: Action, reason: string, piece: Piece, branch?: Branch): void =>
    void getOrCreate(choices, at, () => ({ at, reason, branch, pieces: new Set<Piece>() })).pieces.add(piece);
  const noteUntaken = (branch: Branch, piece: Piece): void =>
    note(branch.head, "a branch that could write or alter an RBAC object was not rendered", piece, branch);

  for (const piece of pieces) {
    const untaken = piece.branches.find(isUntaken);
    if (untaken) {
      noteUntaken(untaken, piece);
      continue;
    }
    const behindPiece = [...access.leavesBehind([piece])];
    for (const leaf of behindPiece) {
      const behind = leaf.branches.find(isUntaken);
      if (behind) noteUntaken(behind, piece);
      else if (leaf.type !== "action" || isHead(leaf)) continue;
      else if (asksCluster(leaf))
        note(leaf, "an RBAC object depends on the cluster, the release's history or chance here", piece);
      else if (/\bternary\b/.test(codeOfAction(leaf)))
        note(leaf, "only one side of a choice in an RBAC object was rendered", piece);
      else if (/\btpl\b/.test(codeOfAction(leaf)) && hasHiddenChoice(piece, instance, access))
        note(leaf, "tpl renders text with branches of its own into what could be an RBAC object", piece);
    }
    for (const branch of unique([...piece.branches, ...behindPiece.flatMap(({ branches }) => branches)]))
      if (!isUntaken(branch) && mayHoldBack(branch, piece, behindPiece, dependencies))
        note(branch.head, "an RBAC object was rendered for only one answer to a condition", piece, branch);
    for (const leaf of exitsAround(piece)) {
      const branch = leaf.branches.at(-1);
      if (branch && !isUntaken(branch))
        note(branch.head, "a loop was cut short that could write an RBAC object", piece);
    }
  }

  return [...choices.values()].flatMap(({ branch, ...choice }) => {
    const own = [...choice.pieces];
    if (branch && !own.some(({ text }) => text === "#") && onlyRenames(branch, own, instance, dependencies)) return [];
    const calls = choice.at.template.name === undefined ? [] : unique(own.flatMap((each) => each.calls));
    const deciding = actionsAmong(dependencies.closureOf(branch?.conditions ?? [choice.at], calls));
    const texts = choice.reason.startsWith("tpl")
      ? [access.contentOf(own, instance)]
      : deciding.map(({ text }) => text);
    return {
      ...choice,
      restsOnValues: !deciding.some(asksCluster) && !texts.some((text) => NOT_VALUES.test(text) || CLUSTER.test(text)),
    };
  });
}

function hasHiddenChoice(piece: Piece, instance: Instance, access: ChartAccess): boolean {
  const actions = access.contentOf([piece], instance).match(/\{\{.*?\}\}/g) ?? [];
  return actions.some((each) => /\b(?:if|with|range|ternary|include|template)\b/.test(each) || CLUSTER.test(each));
}

/** The pieces with the rest of their objects, on which their meaning depends. Whole rules and subjects mean the same beside any others. */
export function withContext(pieces: ReadonlySet<Piece>, all: readonly Piece[]): Piece[] {
  const firsts = new Map([...groupBy([...pieces], ({ object }) => object)].map(([object, [first]]) => [object, first]));
  return all.filter((piece) => {
    const first = firsts.get(piece.object);
    return pieces.has(piece) || (first !== undefined && !(first.isItem && piece.keys[0] === first.keys[0]));
  });
}
