apiVersion: v1
kind: ServiceAccount
metadata: { name: "ctl", namespace: ops }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: { name: "ctl" }
rules:
  - { apiGroups: [""], resources: ["pods"], verbs: ["get", "list"] }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: { name: "ctl" }
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "ctl" }
subjects:
  - { kind: ServiceAccount, name: ctl, namespace: ops }
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: "ctl", namespace: ops }
spec:
  selector: { matchLabels: { app: ctl } }
  template:
    metadata: { labels: { app: ctl } }
    spec:
      serviceAccountName: ctl
      containers: [{ name: main, image: example.com/ctl }]
