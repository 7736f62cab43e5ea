# A change to the demo cluster: view gets a feeder that reads Secrets, and a namespace gets a role.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: secrets-view
  labels:
    rbac.authorization.k8s.io/aggregate-to-view: "true"
rules:
  - apiGroups: [""]
    resources: [secrets]
    verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: { name: node-reader, namespace: search }
rules:
  - apiGroups: [""]
    resources: [nodes, pods]
    verbs: [get]
