apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: { name: "mesh-a" }
rules:
  - { apiGroups: [""], resources: ["pods"], verbs: ["get"] }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: { name: "mesh" }
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "mesh-a" }
subjects:
  - { apiGroup: rbac.authorization.k8s.io, kind: User, name: "ann" }
