# What Rolegraph's own account must never be given. Try it with: rolegraph check --policy deploy/checks.yaml
format: rolegraph-policy
version: 1
checks:
  - name: rolegraph-reads-no-secrets
    can: { verbs: [get, list, watch], resources: [secrets, configmaps] }
    never: ["ServiceAccount/*/rolegraph"]
    indirect: true
  - name: rolegraph-changes-no-access
    can:
      verbs: [create, update, patch, delete]
      resources:
        - roles.rbac.authorization.k8s.io
        - rolebindings.rbac.authorization.k8s.io
        - clusterroles.rbac.authorization.k8s.io
        - clusterrolebindings.rbac.authorization.k8s.io
    never: ["ServiceAccount/*/rolegraph"]
  - name: rolegraph-impersonates-nobody
    can: { verbs: [impersonate], resources: [users, groups, serviceaccounts] }
    never: ["ServiceAccount/*/rolegraph"]
