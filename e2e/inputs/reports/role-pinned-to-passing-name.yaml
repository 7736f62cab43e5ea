apiVersion: v1
kind: ServiceAccount
metadata: { name: "proxy", namespace: sso }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: { name: "proxy" }
rules:
  - { apiGroups: [""], resources: ["users", "groups"], verbs: ["impersonate"] }
  - { apiGroups: ["authentication.k8s.io"], resources: ["userextras/scopes"], verbs: ["impersonate"] }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: { name: "proxy" }
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "proxy" }
subjects:
  - { kind: ServiceAccount, name: proxy, namespace: sso }
