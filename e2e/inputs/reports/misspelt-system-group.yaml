apiVersion: v1
kind: ServiceAccount
metadata: { name: "a", namespace: ci }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: { name: "ci" }
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "view" }
subjects:
  - { apiGroup: rbac.authorization.k8s.io, kind: Group, name: "system:service-accounts:ci" }
