{{- $oidc := eq .Values.signIn.mode "oidc" }}
{{- $port := ternary 4180 7222 $oidc }}
{{- if and $oidc (not (and (kindIs "string" .Values.signIn.userPrefix) (kindIs "string" .Values.signIn.groupPrefix))) }}
{{- fail "Set signIn.userPrefix and signIn.groupPrefix to what the API server puts before the names of users and groups, even if that is nothing: --set signIn.userPrefix=,signIn.groupPrefix=oidc:" }}
{{- end }}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "rolegraph.metadata" . | nindent 2 }}
spec:
  {{- if .Values.storage.enabled }}
  strategy: { type: Recreate }
  {{- end }}
  selector:
    matchLabels:
      {{- include "rolegraph.selector" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "rolegraph.selector" . | nindent 8 }}
      annotations:
        checksum/policy: {{ sha256sum .Values.policy | quote }}
        {{- with .Values.podAnnotations }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
    spec:
      serviceAccountName: {{ include "rolegraph.name" . }}
      automountServiceAccountToken: false
      imagePullSecrets: {{ toJson .Values.image.pullSecrets }}
      nodeSelector: {{ toJson .Values.nodeSelector }}
      tolerations: {{ toJson .Values.tolerations }}
      securityContext:
        runAsNonRoot: true
        fsGroup: 1000
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: rolegraph
          image: {{ printf "%s:%s" .Values.image.repository (.Values.image.tag | default .Chart.AppVersion | toString) | quote }}
          args:
            - serve
            - --host={{ ternary "127.0.0.1" "0.0.0.0" $oidc }}
            - --port=7222
            - --no-open
            {{- if $oidc }}
            - --auth-proxy
            - --user-header=X-Forwarded-Email
            - --group-header=X-Forwarded-Groups
            - {{ print "--user-prefix=" .Values.signIn.userPrefix | quote }}
            - {{ print "--group-prefix=" .Values.signIn.groupPrefix | quote }}
            - --metrics-token-file=/secret/metrics-token
            {{- else }}
            - --token-file=/secret/token
            - --trust-proxy={{ ternary 1 0 .Values.ingress.enabled }}
            {{- end }}
            - {{ print "--allowed-host=" .Values.host | quote }}
            - --rate-limit=3000
            {{- if .Values.storage.enabled }}
            - --data-dir=/data
            {{- if .Values.storage.history }}
            - --history
            {{- end }}
            {{- end }}
            {{- if .Values.policy }}
            - --policy=/policy/policy.yaml
            {{- end }}
            {{- range .Values.extraArgs }}
            - {{ quote . }}
            {{- end }}
          {{- if not $oidc }}
          ports:
            - { name: http, containerPort: 7222 }
          {{- end }}
          startupProbe:
            httpGet: { path: /healthz, port: {{ $port }} }
            failureThreshold: 60
          livenessProbe:
            httpGet: { path: /healthz, port: {{ $port }} }
            timeoutSeconds: 5
          readinessProbe:
            httpGet: { path: /readyz, port: {{ $port }} }
            timeoutSeconds: 5
          resources: {{ toJson .Values.resources }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: account, mountPath: /var/run/secrets/kubernetes.io/serviceaccount, readOnly: true }
            - { name: secret, mountPath: /secret, readOnly: true }
            {{- if .Values.storage.enabled }}
            - { name: data, mountPath: /data }
            {{- end }}
            {{- if .Values.policy }}
            - { name: policy, mountPath: /policy, readOnly: true }
            {{- end }}
        {{- if $oidc }}
        - name: oauth2-proxy
          image: {{ quote .Values.signIn.proxyImage }}
          args:
            - --http-address=0.0.0.0:4180
            - --upstream=http://127.0.0.1:7222/
            - --upstream-timeout=5m
            - --provider=oidc
            - {{ print "--oidc-issuer-url=" .Values.signIn.issuerUrl | quote }}
            - {{ printf "--redirect-url=https://%s/oauth2/callback" .Values.host | quote }}
            - {{ print "--scope=" .Values.signIn.scope | quote }}
            - {{ print "--oidc-email-claim=" .Values.signIn.userClaim | quote }}
            - {{ print "--oidc-groups-claim=" .Values.signIn.groupsClaim | quote }}
            - --code-challenge-method=S256
            - --email-domain=*
            - --cookie-expire=8h
            - --request-logging=false
            - --skip-jwt-bearer-tokens=true
            - --api-route=^/api/
            - --skip-auth-route=GET=^/(healthz|readyz|metrics)$
            - --pass-basic-auth=false
            - --skip-claims-from-profile-url=true
            {{- range .Values.signIn.extraProxyArgs }}
            - {{ quote . }}
            {{- end }}
          env:
            {{- range list "client-id" "client-secret" "cookie-secret" }}
            - name: OAUTH2_PROXY_{{ . | upper | replace "-" "_" }}
              valueFrom: { secretKeyRef: { name: {{ quote $.Values.secretName }}, key: {{ . }} } }
            {{- end }}
          ports:
            - { name: http, containerPort: 4180 }
          livenessProbe:
            httpGet: { path: /ping, port: http }
          resources:
            requests: { cpu: 10m, memory: 32Mi }
            limits: { memory: 256Mi }
          securityContext:
            runAsUser: 65532
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
        {{- end }}
      volumes:
        {{- $key := ternary "metrics-token" "token" $oidc }}
        - name: secret
          secret:
            secretName: {{ quote .Values.secretName }}
            items: [{ key: {{ $key }}, path: {{ $key }} }]
        - name: account
          projected:
            sources:
              - serviceAccountToken: { path: token }
              - configMap: { name: kube-root-ca.crt }
        {{- if .Values.storage.enabled }}
        - name: data
          persistentVolumeClaim: { claimName: {{ include "rolegraph.name" . }} }
        {{- end }}
        {{- if .Values.policy }}
        - name: policy
          configMap: { name: {{ include "rolegraph.name" . }} }
        {{- end }}
