apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: { name: "psp" }
rules:
  - { apiGroups: ["policy"], resources: ["podsecuritypolicies"], resourceNames: ["db"], verbs: ["use"] }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: { name: "psp", namespace: shop }
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "psp" }
subjects:
  - { kind: ServiceAccount, name: db, namespace: shop }
---
apiVersion: v1
kind: ServiceAccount
metadata: { name: "db", namespace: shop }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: { name: "sr" }
rules:
  - { apiGroups: [""], resources: ["secrets"], verbs: ["get"] }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: { name: "sr", namespace: shop }
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "sr" }
subjects:
  - { kind: ServiceAccount, name: db }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: { name: "all" }
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "view" }
subjects:
  - { apiGroup: rbac.authorization.k8s.io, kind: Group, name: "system:serviceaccounts" }
