{{- define "rolegraph.name" -}}
{{- ternary .Release.Name (printf "%s-rolegraph" .Release.Name) (contains "rolegraph" .Release.Name) | trunc 63 | trimSuffix "-" -}}
{{- end -}}

{{- define "rolegraph.selector" -}}
app.kubernetes.io/name: rolegraph
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end -}}

{{- define "rolegraph.metadata" -}}
name: {{ include "rolegraph.name" . }}
namespace: {{ .Release.Namespace | quote }}
labels:
  {{- include "rolegraph.selector" . | nindent 2 }}
{{- end -}}
