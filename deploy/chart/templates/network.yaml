apiVersion: v1
kind: Service
metadata:
  {{- include "rolegraph.metadata" . | nindent 2 }}
spec:
  selector:
    {{- include "rolegraph.selector" . | nindent 4 }}
  ports:
    - { name: http, port: 7222, targetPort: http }
{{- if .Values.ingress.enabled }}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  {{- include "rolegraph.metadata" . | nindent 2 }}
  annotations: {{ toJson .Values.ingress.annotations }}
spec:
  {{- with .Values.ingress.className }}
  ingressClassName: {{ quote . }}
  {{- end }}
  tls:
    - hosts: [{{ quote .Values.host }}]
      {{- with .Values.ingress.tlsSecretName }}
      secretName: {{ quote . }}
      {{- end }}
  rules:
    - host: {{ quote .Values.host }}
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service:
                name: {{ include "rolegraph.name" . }}
                port: { name: http }
{{- end }}
