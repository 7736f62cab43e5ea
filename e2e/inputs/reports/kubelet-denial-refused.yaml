apiVersion: v1
kind: ServiceAccount
metadata: { name: "scraper", namespace: mon }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: { name: "scraper" }
rules:
  - { apiGroups: [""], resources: ["nodes", "pods"], verbs: ["get", "list"] }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: { name: "scraper" }
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "scraper" }
subjects:
  - { kind: ServiceAccount, name: scraper, namespace: mon }
