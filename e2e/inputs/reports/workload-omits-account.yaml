apiVersion: v1
kind: ServiceAccount
metadata: { name: "ip-keeper", namespace: net }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: { name: "ip-keeper" }
rules:
  - { apiGroups: [""], resources: ["nodes"], verbs: ["get", "list", "watch"] }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: { name: "ip-keeper" }
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "ip-keeper" }
subjects:
  - { kind: ServiceAccount, name: ip-keeper, namespace: net }
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: "ip-keeper", namespace: net }
spec:
  selector: { matchLabels: { app: ip-keeper } }
  template:
    metadata: { labels: { app: ip-keeper } }
    spec:
      containers: [{ name: main, image: example.com/ip-keeper }]
