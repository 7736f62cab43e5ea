#!/usr/bin/env bash
# Posts the gate's result for action.yml, in the place of its earlier comment on the same paths.
set -euo pipefail

# Without these, gh would send the token of a GitHub Enterprise server to github.com.
export GH_HOST="${GITHUB_SERVER_URL#*://}" GH_ENTERPRISE_TOKEN="$GH_TOKEN"

mark="<!-- rolegraph $(git hash-object --stdin <<<"$INPUT_PATH") -->"
body="$RUNNER_TEMP/rolegraph-comment.md"
{ echo "$mark" && cat "$RUNNER_TEMP/rolegraph.md"; } >"$body"

post() {
  local issues="repos/$GITHUB_REPOSITORY/issues" earlier me
  # A personal token comments as its owner. A job's or an app's token has none, and comments as a bot.
  me=$(gh api user --jq .id 2>/dev/null) || me=0
  earlier=$(gh api --paginate "$issues/$PULL_REQUEST/comments" --jq ".[] | select((.user.type == \"Bot\" or .user.id == $me) and (.body | startswith(\"$mark\"))) | .id") || return
  if [ -n "$earlier" ]; then
    gh api --silent --method PATCH "$issues/comments/${earlier##*$'\n'}" --field "body=@$body"
  else
    gh api --silent --method POST "$issues/$PULL_REQUEST/comments" --field "body=@$body"
  fi
}
post || echo "::warning title=Rolegraph::The comment could not be posted, as from a fork or without the permission pull-requests: write. The job's summary has it."

# The label has lapsed. Taking it off shows that, and lets a reviewer add it again. Most pull requests do not have it.
if [ "$EVENT_ACTION" = synchronize ] && [ -n "$INPUT_LABEL" ]; then
  label=$(node -p 'encodeURIComponent(process.env.INPUT_LABEL)')
  gh api --silent --method DELETE "repos/$GITHUB_REPOSITORY/issues/$PULL_REQUEST/labels/$label" 2>/dev/null || true
fi
