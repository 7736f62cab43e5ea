apiVersion: v1
kind: ServiceAccount
metadata: { name: "copier", namespace: sync }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: { name: "rel-copier" }
rules:
  - { apiGroups: [""], resources: ["configmaps"], verbs: ["get", "list", "watch"] }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: { name: "rel-copier" }
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "rel-copier" }
subjects:
  - { kind: ServiceAccount, name: rel-copier, namespace: sync }
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: "rel-copier", namespace: sync }
spec:
  selector: { matchLabels: { app: rel-copier } }
  template:
    metadata: { labels: { app: rel-copier } }
    spec:
      serviceAccountName: copier
      containers: [{ name: main, image: example.com/rel-copier }]
