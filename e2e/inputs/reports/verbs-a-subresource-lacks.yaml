apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: { name: "flow", namespace: shop }
rules:
  - { apiGroups: [""], resources: ["pods", "pods/log", "services"], verbs: ["get", "list", "watch", "create", "delete", "update"] }
