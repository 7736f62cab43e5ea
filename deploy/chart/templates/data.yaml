{{- if .Values.storage.enabled }}
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  {{- include "rolegraph.metadata" . | nindent 2 }}
  annotations:
    # Short links that were handed out must outlive an uninstall.
    helm.sh/resource-policy: keep
spec:
  accessModes: [ReadWriteOnce]
  {{- with .Values.storage.className }}
  storageClassName: {{ quote . }}
  {{- end }}
  resources:
    requests: { storage: {{ quote .Values.storage.size }} }
{{- end }}
{{- if .Values.policy }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "rolegraph.metadata" . | nindent 2 }}
data:
  policy.yaml: {{ toJson .Values.policy }}
{{- end }}
