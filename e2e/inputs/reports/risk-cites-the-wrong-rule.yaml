apiVersion: v1
kind: ServiceAccount
metadata: { name: "policy", namespace: gate }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: { name: "policy" }
rules:
  - { apiGroups: ["admissionregistration.k8s.io"], resources: ["mutatingwebhookconfigurations"], resourceNames: ["gate-hook"], verbs: ["get", "patch"] }
  - { apiGroups: ["apiextensions.k8s.io"], resources: ["customresourcedefinitions"], verbs: ["create", "update"] }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: { name: "policy" }
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "policy" }
subjects:
  - { kind: ServiceAccount, name: policy, namespace: gate }
