apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: sre, namespace: prod-shop}
roleRef: {kind: ClusterRole, name: admin}
subjects: [{kind: Group, name: sre}, {kind: User, name: leaver@example.com}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: developers, namespace: dev-shop}
roleRef: {kind: ClusterRole, name: edit}
subjects: [{kind: Group, name: developers}, {kind: User, name: bob@example.com}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: readers}
roleRef: {kind: ClusterRole, name: view}
subjects: [{kind: Group, name: auditors}, {kind: Group, name: vendors}]
