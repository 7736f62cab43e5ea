apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: { name: "widgets-edit", labels: {"rbac.authorization.k8s.io/aggregate-to-edit": "true", "rbac.authorization.k8s.io/aggregate-to-view": "true"} }
rules:
  - { apiGroups: ["w.example.com"], resources: ["widgets"], verbs: ["get", "list", "create", "update", "delete"] }
