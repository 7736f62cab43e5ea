apiVersion: v1
kind: Namespace
metadata:
  name: rolegraph
  labels:
    pod-security.kubernetes.io/enforce: restricted
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: rolegraph
  namespace: rolegraph
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: rolegraph
rules:
  - apiGroups: [rbac.authorization.k8s.io]
    resources: [clusterroles, clusterrolebindings, roles, rolebindings]
    verbs: [list, watch]
  - apiGroups: [""]
    resources: [namespaces, serviceaccounts]
    verbs: [list, watch]
  # Workloads tell what runs as each account. Their specs can hold secrets in plain text; Rolegraph drops those at once.
  - apiGroups: [""]
    resources: [pods, replicationcontrollers]
    verbs: [list, watch]
  - apiGroups: [apps]
    resources: [deployments, statefulsets, daemonsets, replicasets]
    verbs: [list, watch]
  - apiGroups: [batch]
    resources: [jobs, cronjobs]
    verbs: [list, watch]
  # These tell what operators do for whoever writes their resources.
  - apiGroups: [apiextensions.k8s.io]
    resources: [customresourcedefinitions]
    verbs: [list, watch]
  - apiGroups: [argoproj.io]
    resources: [appprojects]
    verbs: [list, watch]
  - apiGroups: [operators.coreos.com]
    resources: [operatorgroups]
    verbs: [list, watch]
  - apiGroups: [monitoring.coreos.com]
    resources: [prometheuses]
    verbs: [list, watch]
  # On OpenShift: who is in which group, and whom each SCC admits.
  - apiGroups: [user.openshift.io]
    resources: [groups]
    verbs: [list, watch]
  - apiGroups: [security.openshift.io]
    resources: [securitycontextconstraints]
    verbs: [list, watch]
  # For each viewer's rights, and for "Check with the API server". A review stores nothing.
  - apiGroups: [authorization.k8s.io]
    resources: [subjectaccessreviews]
    verbs: [create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: rolegraph
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: rolegraph
subjects:
  - kind: ServiceAccount
    name: rolegraph
    namespace: rolegraph
