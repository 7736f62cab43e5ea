/** What is kept of a workload's containers: the names of their images and, for an operator, the flags that its description asks for. */
import {
  getOrCreate,
  Glob,
  memoize,
  type OperatorContainer,
  type OperatorDescription,
  type RecognisedOperator,
  unique,
  type Workload,
} from "@rolegraph/rbac";
import { textAt } from "../text/document.ts";
import { flagsOf, listAt, wordsOf } from "./flags.ts";
import { OPERATORS } from "./table.ts";

const NONE: readonly never[] = [];
const MAX_REMEMBERED = 10_000;

const globs = new Map<string, Glob>();
const matches = (pattern: string, text: string): boolean =>
  getOrCreate(globs, pattern, () => new Glob(pattern)).matches(text);

/** A registry's host may be private, and a tag changes with each release. */
function imageName(reference: string): string {
  return reference
    .trim()
    .replace(/@.*|:[^/]*$/g, "")
    .replace(/^(?:localhost|[^/]*[.:][^/]*)\//, "")
    .replace(/:[^/]*$/, "")
    .slice(0, 255);
}

interface Image {
  /** Its name alone, as one list for all workloads that have it. */
  readonly names: readonly string[];
  readonly candidates: readonly (readonly [OperatorDescription, OperatorContainer])[];
}

const imagesUnder = memoize((described: readonly OperatorDescription[]) => {
  const [all, known] = [[...OPERATORS, ...described], new Map<string, Image>()];
  const fits = ({ image, exceptImage = NONE }: OperatorContainer, name: string): boolean =>
    (matches(imageName(image), name) || matches(`*/${imageName(image)}`, name)) &&
    !exceptImage.some((each) => matches(each, name));
  return (reference: string): Image => {
    if (known.size > MAX_REMEMBERED) known.clear();
    return getOrCreate(known, reference, () => {
      const name = imageName(reference);
      const candidates = all.flatMap((operator) =>
        (operator.containers ?? NONE).flatMap((each) => (fits(each, name) ? [[operator, each] as const] : [])),
      );
      return { names: name === "" ? NONE : [name], candidates };
    });
  };
});

const byStockWorkload = memoize(
  (described: readonly OperatorDescription[]) =>
    new Map(
      [...OPERATORS, ...described].flatMap((each) => (each.usually?.workload ? [[each.usually.workload, each]] : [])),
    ),
);

/** A container that says nothing of its command goes by the name of its workload. */
function hasArguments(
  { argument, exceptArgument = NONE }: OperatorContainer,
  words: readonly string[],
  workload: string,
): boolean {
  const bases = words.length > 0 ? words.map((each) => each.replace(/^[^-]*\//, "")) : [workload];
  const has = (pattern: string): boolean =>
    bases.some((each) => matches(words.length > 0 ? pattern : `*${pattern}`, each));
  return (argument === undefined || has(argument)) && !exceptArgument.some(has);
}

export function containersOfPod(
  spec: unknown,
  { name, namespace }: Pick<Workload, "name" | "namespace">,
  described: readonly OperatorDescription[] = NONE,
): Pick<Workload, "images" | "operators"> {
  const imageOf = imagesUnder(described);
  let images: readonly string[] = NONE;
  let operators: RecognisedOperator[] | undefined;
  for (const [index, container] of listAt(spec, "containers").entries()) {
    const { names, candidates } = imageOf(textAt(container, "image") ?? "");
    images = images.length === 0 ? names : unique([...images, ...names]);
    if (candidates.length === 0) continue;
    const fitting = candidates.filter(([, each]) => hasArguments(each, wordsOf(container), name));
    for (const operator of unique(fitting.map(([each]) => each)))
      (operators ??= []).push({ ...flagsOf(container, operator, namespace), ...(index > 0 && { container: index }) });
  }
  // A mirror may give the image any name.
  const stock = operators ? undefined : byStockWorkload(described).get(name);
  const [first] = stock ? listAt(spec, "containers") : NONE;
  return { images, operators: stock && first ? [flagsOf(first, stock, namespace)] : operators };
}

/** Also those that were described after the workload was read, whose flags therefore cannot be seen. */
export function operatorsOfWorkload(
  workload: Workload,
  described: readonly OperatorDescription[] = NONE,
): readonly RecognisedOperator[] {
  const { images = NONE, operators = NONE, name } = workload;
  if (described.length === 0) return operators;
  const later = images
    .flatMap((image) => imagesUnder(described)(`registry.example/${image}`).candidates)
    .filter(([operator, each]) => described.includes(operator) && hasArguments(each, NONE, name))
    .map(([operator]) => operator)
    .filter((operator) => !operators.some((each) => each.name === operator.name));
  return [
    ...operators,
    ...unique(later).map(({ name: own, flags = {} }) => ({
      name: own,
      flags: Object.fromEntries(Object.keys(flags).map((flag) => [flag, null])),
    })),
  ];
}

const KNOWN_SETTINGS = new Set(
  OPERATORS.flatMap(({ flags = {} }) =>
    Object.entries(flags).flatMap(([flag, { env }]) => [flag.replace(/^-+/, ""), env]),
  ),
);

/** Whether an argument, a variable or a patch of them names a flag on which an operator's steps depend. */
export function namesOperatorFlag(text: string): boolean {
  return (
    text.match(/(?<=(?:^|["'\s])--?)[a-z][\w-]+|\b[A-Z][A-Z_]+\b/g)?.some((word) => KNOWN_SETTINGS.has(word)) === true
  );
}
