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
    description: The revision to compare with. Without one, as on a push, every check must hold.
    default: ${{ github.event.pull_request.base.sha || github.event.merge_group.base_sha }}
  fail-on:
    description: What fails a pull request beside a broken check. Any of gain, loss and risk, with commas.
    default: ""
  render:
    description: Build charts and kustomizations with the runner's helm, kustomize or kubectl.
    default: "false"
  args:
    description: Further arguments, one a line, such as --values=prod.yaml or --defaults=1.32.
    default: ""
  base-url:
    description: Where reviewers open Rolegraph, for the comment's link.
    default: http://127.0.0.1:7222/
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
        INPUT_ARGS: ${{ inputs.args }}
        INPUT_BASE_URL: ${{ inputs.base-url }}
      run: bash "$GITHUB_ACTION_PATH/integrations/github-gate.sh"

    - name: Comment
      if: inputs.comment == 'true' && github.event.pull_request
      shell: bash
      env:
        GH_TOKEN: ${{ inputs.token }}
        INPUT_PATH: ${{ inputs.path }}
        PULL_REQUEST: ${{ github.event.pull_request.number }}
      run: bash "$GITHUB_ACTION_PATH/integrations/github-comment.sh"

    - name: Pass or fail
      shell: bash
      env:
        STATUS: ${{ steps.gate.outputs.status }}
      run: exit "${STATUS:-2}"
