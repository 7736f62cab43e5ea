apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: { name: "books-admin" }
aggregationRule:
  clusterRoleSelectors:
    - matchLabels: {"example.com/aggregate-to-books-admin": "true"}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: { name: "books-edit", labels: {"example.com/aggregate-to-books-admin": "true"} }
aggregationRule:
  clusterRoleSelectors:
    - matchLabels: {"example.com/aggregate-to-books-edit": "true"}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: { name: "books-write", labels: {"example.com/aggregate-to-books-edit": "true"} }
rules:
  - { apiGroups: ["lib.example.com"], resources: ["books"], verbs: ["create", "update", "delete"] }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: { name: "books-view", labels: {"rbac.authorization.k8s.io/aggregate-to-view": "true"} }
rules:
  - { apiGroups: ["lib.example.com"], resources: ["books"], verbs: ["get", "list", "watch"] }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: { name: "editors", namespace: shop }
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "books-edit" }
subjects:
  - { apiGroup: rbac.authorization.k8s.io, kind: User, name: "ann" }
