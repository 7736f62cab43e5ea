#!/usr/bin/env bash
# Runs the gate for action.yml. It leaves the result as Markdown and the exit status as an output, so that a failure is commented too.
set -euo pipefail

args=()
add_each_line() {
  local line
  while read -r line; do
    if [ -n "$line" ]; then args+=("$1$line"); fi
  done <<<"$2"
}
add_each_line --filename= "$INPUT_PATH"
add_each_line --policy= "$INPUT_POLICY"
add_each_line "" "$INPUT_ARGS"
if [ "$INPUT_RENDER" = true ]; then args+=(--render); fi

if [ -n "$INPUT_SINCE" ]; then
  # The usual checkout holds one commit. If the fetch fails, Rolegraph says that the revision is missing.
  git cat-file -e "$INPUT_SINCE^{commit}" 2>/dev/null || git fetch --quiet --no-tags --depth=1 origin -- "$INPUT_SINCE" || true
  args=(diff "--since=$INPUT_SINCE" "--base-url=$INPUT_BASE_URL" "${args[@]}")
  add_each_line --fail-on= "$INPUT_FAIL_ON"
else
  args=(check "${args[@]}")
fi

result="$RUNNER_TEMP/rolegraph.md"
status=0
node "$GITHUB_ACTION_PATH/apps/cli/dist/rolegraph.js" "${args[@]}" -o markdown >"$result" || status=$?
# An earlier comment must not stand as the verdict on this commit.
if [ ! -s "$result" ]; then echo "### ❔ RBAC: Rolegraph could not answer. The job's log says why." >"$result"; fi
cat "$result" >>"$GITHUB_STEP_SUMMARY"
echo "status=$status" >>"$GITHUB_OUTPUT"
