apiVersion: v1
kind: ServiceAccount
metadata: { name: "chk-manager", namespace: chk }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: { name: "chk" }
rules:
  - { apiGroups: [""], resources: ["nodes"], verbs: ["get", "list"] }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: { name: "chk" }
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "chk" }
subjects:
  - { kind: ServiceAccount, name: chk-manager, namespace: chk }
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: "checker", namespace: chk }
spec:
  selector: { matchLabels: { app: checker } }
  template:
    metadata: { labels: { app: checker } }
    spec:
      serviceAccountName: checker-manager
      containers: [{ name: main, image: example.com/checker }]
