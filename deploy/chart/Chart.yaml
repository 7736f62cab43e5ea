apiVersion: v2
name: rolegraph
description: An explorer of Kubernetes RBAC that shows each viewer what their own rights let them read.
type: application
version: 0.2.0
appVersion: 0.2.0
