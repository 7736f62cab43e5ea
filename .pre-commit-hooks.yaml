# RBAC is decided over all manifests together, so these hooks take their paths from `args`, not from the staged files.
- id: rolegraph-check
  name: RBAC checks hold
  description: Fails if a check of the policy file is violated.
  entry: rolegraph check
  args: [--policy, rbac-policy.yaml, -f, .]
  language: node
  pass_filenames: false
  always_run: true

- id: rolegraph-diff
  name: RBAC change breaks no check
  description: Fails if this commit, or on a clean checkout this branch, breaks a check. Violations that were there before do not count.
  entry: rolegraph diff --pending
  args: [--policy, rbac-policy.yaml, -f, .]
  language: node
  pass_filenames: false
  always_run: true

- id: rolegraph-lint
  name: RBAC has no mistakes
  description: Fails on the RBAC mistakes that Kubernetes accepts without a word.
  entry: rolegraph lint
  args: [-f, .]
  language: node
  pass_filenames: false
  always_run: true
