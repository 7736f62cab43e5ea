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
    - npm install --global --install-links "$ROLEGRAPH_GIT_URL"
  script:
    # The report lists every check. Only the next line decides, so a violation that was there before blocks nobody.
    - rolegraph check -f "$RBAC_PATH" --policy "$RBAC_POLICY" -o junit > rbac-checks.xml || true
    - rolegraph diff --since "$CI_MERGE_REQUEST_DIFF_BASE_SHA" -f "$RBAC_PATH" --policy "$RBAC_POLICY" -o markdown > rbac-change.md
  after_script:
    - cat rbac-change.md
  artifacts:
    when: always
    expose_as: RBAC change
    paths: [rbac-change.md]
    reports:
      junit: rbac-checks.xml
