apiVersion: v1
kind: ServiceAccount
metadata: { name: "flags-manager", namespace: flags }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: { name: "flags-manager-role" }
rules:
  - { apiGroups: ["apps"], resources: ["deployments"], verbs: ["list", "watch"] }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: { name: "flags-manager" }
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "manager-role" }
subjects:
  - { kind: ServiceAccount, name: flags-manager, namespace: flags }
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: "flags", namespace: flags }
spec:
  selector: { matchLabels: { app: flags } }
  template:
    metadata: { labels: { app: flags } }
    spec:
      serviceAccountName: flags-manager
      containers: [{ name: main, image: example.com/flags }]
