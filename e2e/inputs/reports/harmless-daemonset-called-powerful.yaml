apiVersion: v1
kind: ServiceAccount
metadata: { name: "speaker", namespace: lb }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: { name: "speaker" }
rules:
  - { apiGroups: ["lb.example.com"], resources: ["announcements", "announcements/status"], verbs: ["*"] }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: { name: "speaker" }
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "speaker" }
subjects:
  - { kind: ServiceAccount, name: speaker, namespace: lb }
---
apiVersion: apps/v1
kind: DaemonSet
metadata: { name: "speaker", namespace: lb }
spec:
  selector: { matchLabels: { app: speaker } }
  template:
    metadata: { labels: { app: speaker } }
    spec:
      serviceAccountName: speaker
      containers: [{ name: main, image: example.com/speaker }]
