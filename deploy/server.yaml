apiVersion: apps/v1
kind: Deployment
metadata:
  name: rolegraph
  namespace: rolegraph
spec:
  selector:
    matchLabels: { app.kubernetes.io/name: rolegraph }
  template:
    metadata:
      labels: { app.kubernetes.io/name: rolegraph }
    spec:
      serviceAccountName: rolegraph
      securityContext:
        runAsNonRoot: true
        fsGroup: 1000
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: rolegraph
          image: rolegraph
          # Behind an Ingress, add its name with --allowed-host, and --trust-proxy=1.
          args: [serve, --host=0.0.0.0, --no-open, --token-file=/token/token]
          ports:
            - { name: http, containerPort: 7222 }
          livenessProbe:
            httpGet: { path: /healthz, port: http }
            timeoutSeconds: 5
          readinessProbe:
            httpGet: { path: /readyz, port: http }
            timeoutSeconds: 5
          resources:
            requests: { cpu: 100m, memory: 256Mi }
            limits: { memory: 2Gi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: token, mountPath: /token, readOnly: true }
      volumes:
        - name: token
          secret: { secretName: rolegraph-token }
---
apiVersion: v1
kind: Service
metadata:
  name: rolegraph
  namespace: rolegraph
spec:
  selector: { app.kubernetes.io/name: rolegraph }
  ports:
    - { name: http, port: 7222, targetPort: http }
