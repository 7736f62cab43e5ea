#!/usr/bin/env bash
# Runs the gate for action.yml. It leaves the result as Markdown and the exit status as an output, so that a failure is commented too.
set -euo pipefail

result="$RUNNER_TEMP/rolegraph.md"
: >"$result"

finish() {
  # An earlier comment must not stand as the verdict on this commit.
  if [ ! -s "$result" ]; then echo "### ❔ RBAC: unknown. Rolegraph could not answer. The job's log says why." >"$result"; fi
  cat "$result" >>"$GITHUB_STEP_SUMMARY"
  echo "status=$1" >>"$GITHUB_OUTPUT"
  exit 0
}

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
if [ "$INPUT_FETCH" = true ]; then args+=(--fetch); fi

# The commit itself names its parents, even in a shallow clone.
parent() { git cat-file commit "$1" | sed -n '/^$/q; s/^parent //p' | sed -n "$2p"; }

since="${INPUT_SINCE:-$MERGE_GROUP_BASE}"
if [ -z "$since" ] && [ -n "$HEAD_SHA" ]; then
  # What a pull request does is its merge commit against that commit's first parent. The event's base.sha can be older.
  if [ "$(parent HEAD 2)" != "$HEAD_SHA" ]; then
    # The checkout is the base branch, as under pull_request_target, or the pull request's own head.
    if ! git fetch --quiet --no-tags --depth=1 origin "refs/pull/$PULL_REQUEST/merge" || [ "$(parent FETCH_HEAD 2)" != "$HEAD_SHA" ]; then
      echo "::error title=Rolegraph::GitHub has no merge commit for the head of this pull request. Resolve its conflicts, or run the job again."
      finish 2
    fi
    merged="$(mktemp -d "$RUNNER_TEMP/rolegraph-merge.XXXXXX")"
    git -c core.hooksPath=/dev/null worktree add --quiet --detach "$merged" "$(git rev-parse FETCH_HEAD)" || finish 2
    cd "$merged/$(git rev-parse --show-prefix)"
  fi
  since="$(parent HEAD 1)"
fi

if [ -n "$since" ]; then
  # The usual checkout holds one commit. If the fetch fails, Rolegraph says that the revision is missing.
  git cat-file -e "$since^{commit}" 2>/dev/null || git fetch --quiet --no-tags --depth=1 origin -- "$since" || true
  args=(diff "--since=$since" "${args[@]}")
  add_each_line --fail-on= "$INPUT_FAIL_ON"
  add_each_line --baseline= "$INPUT_BASELINE"
  add_each_line --base-url= "$INPUT_BASE_URL"
  # Only the run that adding the label starts is approved, so the next push is not, whether or not the label stays.
  if [ "$EVENT_ACTION" = labeled ] && [ -n "$INPUT_LABEL" ] && [ "$EVENT_LABEL" = "$INPUT_LABEL" ]; then
    if [ -n "$AUTHOR" ] && [ "$SENDER" = "$AUTHOR" ]; then
      echo "::warning title=Rolegraph::The pull request's author added the label, so it approves nothing. A reviewer must add it."
    else
      args+=(--approved)
    fi
  fi
  # The queue takes only pull requests whose gate has passed, with a label where one was needed.
  if [ -z "$INPUT_SINCE" ] && [ -n "$MERGE_GROUP_BASE" ]; then args+=(--approved); fi
else
  args=(check "${args[@]}")
fi

status=0
node "$GITHUB_ACTION_PATH/apps/cli/dist/rolegraph.js" "${args[@]}" -o markdown >"$result" || status=$?
finish "$status"
