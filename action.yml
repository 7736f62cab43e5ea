name: Rolegraph
description: Proves your RBAC checks on each pull request, and comments on who gains what.
branding: { icon: shield, color: purple }

inputs:
  path:
    description: The manifests, charts or kustomizations. One path a line.
    required: true
  policy:
    description: The policy file. One path a line; empty for none.
    default: rbac-policy.yaml
  since:
    description: The revision to compare with. By default, the one that the pull request is merged into. Without one, as on a push, every check must hold.
    default: ""
  fail-on:
    description: What fails a pull request beside a broken check. Any of gain, loss and risk, with commas; empty for checks alone.
    default: risk
  baseline:
    description: A baseline whose risks fail no pull request. One that adds to it needs the label.
    default: ""
  label:
    description: The label with which a reviewer lets touched gaps and loosened rules through, until the next push. Empty for none.
    default: rbac-approved
  render:
    description: Build charts and kustomizations with the runner's helm, kustomize or kubectl, and follow Flux and Argo CD.
    default: "false"
  fetch:
    description: With render, fetch the remote charts, bases and repositories that the files name.
    default: "false"
  args:
    description: Further arguments, one a line, such as --values=prod.yaml or --defaults=1.32.
    default: ""
  base-url:
    description: Where reviewers open Rolegraph. With it, the comment ends in a link that holds the objects.
    default: ""
  comment:
    description: Post the result on the pull request. That takes the permission pull-requests write.
    default: "true"
  token:
    description: The token for the comment.
    default: ${{ github.token }}

outputs:
  status:
    description: 0 if the gate passes, 1 if it fails, 2 if it could not answer.
    value: ${{ steps.gate.outputs.status }}

runs:
  using: composite
  steps:
    - name: Build Rolegraph
      shell: bash
      working-directory: ${{ github.action_path }}
      run: node scripts/bootstrap.mjs

    # Inputs reach the script as variables, so that no shell reads them as code.
    - name: Decide
      id: gate
      shell: bash
      env:
        INPUT_PATH: ${{ inputs.path }}
        INPUT_POLICY: ${{ inputs.policy }}
        INPUT_SINCE: ${{ inputs.since }}
        INPUT_FAIL_ON: ${{ inputs.fail-on }}
        INPUT_RENDER: ${{ inputs.render }}
        INPUT_FETCH: ${{ inputs.fetch }}
        INPUT_ARGS: ${{ inputs.args }}
        INPUT_BASE_URL: ${{ inputs.base-url }}
        INPUT_BASELINE: ${{ inputs.baseline }}
        INPUT_LABEL: ${{ inputs.label }}
        PULL_REQUEST: ${{ github.event.pull_request.number }}
        HEAD_SHA: ${{ github.event.pull_request.head.sha }}
        AUTHOR: ${{ github.event.pull_request.user.login }}
        MERGE_GROUP_BASE: ${{ github.event.merge_group.base_sha }}
        EVENT_ACTION: ${{ github.event.action }}
        EVENT_LABEL: ${{ github.event.label.name }}
        SENDER: ${{ github.event.sender.login }}
      run: bash "$GITHUB_ACTION_PATH/integrations/github-gate.sh"

    - name: Comment
      if: inputs.comment == 'true' && github.event.pull_request
      shell: bash
      env:
        GH_TOKEN: ${{ inputs.token }}
        INPUT_PATH: ${{ inputs.path }}
        INPUT_LABEL: ${{ inputs.label }}
        EVENT_ACTION: ${{ github.event.action }}
        PULL_REQUEST: ${{ github.event.pull_request.number }}
      run: bash "$GITHUB_ACTION_PATH/integrations/github-comment.sh"

    - name: Pass or fail
      shell: bash
      env:
        STATUS: ${{ steps.gate.outputs.status }}
      run: exit "${STATUS:-2}"
