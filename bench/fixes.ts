/** A plan of fixes, beside one search for paths. */
import { generate, operatorsOfGitOps } from "./generate.ts";
import { listOf, race, report, rolegraph, save } from "./measure.ts";

export async function benchFixes(): Promise<void> {
  const file = save("to-fix.json", listOf([...generate(5000), ...operatorsOfGitOps()]));
  const { paths, plan } = await race(
    { paths: rolegraph(`escalations -f ${file}`), plan: rolegraph(`fix -f ${file}`) },
    1,
  );
  report("`fix`", plan.ms, "ms", { baseline: paths.ms, of: "`escalations`", atMost: 5 });
}
