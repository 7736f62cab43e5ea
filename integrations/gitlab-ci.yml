# A gate for merge requests. Copy it into .gitlab-ci.yml, and set ROLEGRAPH_GIT_URL in the project's CI/CD variables.
rbac:
  image: node:22
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    GIT_DEPTH: 0
    RBAC_PATH: deploy
    RBAC_POLICY: rbac-policy.yaml
  before_script:
    - npm install --global --install-links --allow-git=root "$ROLEGRAPH_GIT_URL"
  script:
    # A merged result is compared with its first parent, the target branch as it is now. A plain branch is compared with where it began.
    - if [ "${CI_MERGE_REQUEST_EVENT_TYPE:-detached}" = detached ]; then since="$CI_MERGE_REQUEST_DIFF_BASE_SHA"; else since="$(git rev-parse HEAD^1)"; fi
    # A reviewer approves by running the job again with RBAC_APPROVED set to the commit's full SHA, so a push ends the approval.
    - set -- diff --since "$since" -f "$RBAC_PATH" --policy "$RBAC_POLICY" --fail-on risk
    - if [ -n "${RBAC_APPROVED:-}" ] && [ "$RBAC_APPROVED" = "$CI_COMMIT_SHA" ]; then set -- "$@" --approved; fi
    - rolegraph "$@" -o junit > rbac-checks.xml || true
    - rolegraph "$@" -o markdown > rbac-change.md
  after_script:
    - cat rbac-change.md
  artifacts:
    when: always
    expose_as: RBAC change
    paths: [rbac-change.md]
    reports:
      junit: rbac-checks.xml
