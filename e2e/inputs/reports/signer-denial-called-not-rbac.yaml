apiVersion: v1
kind: ServiceAccount
metadata: { name: "approver", namespace: pki }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: { name: "approver" }
rules:
  - { apiGroups: ["certificates.k8s.io"], resources: ["certificatesigningrequests"], verbs: ["get", "list", "watch"] }
  - { apiGroups: ["certificates.k8s.io"], resources: ["certificatesigningrequests/approval"], verbs: ["update"] }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: { name: "approver" }
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "approver" }
subjects:
  - { kind: ServiceAccount, name: approver, namespace: pki }
