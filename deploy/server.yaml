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
      # The proxy faces the network, so only Rolegraph gets the account's token.
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        fsGroup: 1000
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: rolegraph
          image: rolegraph
          # On loopback, only the proxy in this pod can send the headers that name a viewer.
          args:
            - serve
            - --host=127.0.0.1
            - --port=7222
            - --no-open
            - --auth-proxy
            - --user-header=X-Forwarded-Email
            - --group-header=X-Forwarded-Groups
            - --user-prefix=$(USER_PREFIX)
            - --group-prefix=$(GROUP_PREFIX)
            - --allowed-host=$(PUBLIC_HOST)
            - --rate-limit=3000
            - --metrics-token-file=/secret/metrics-token
          # The pod does not start until kustomization.yaml states both prefixes.
          env:
            - name: USER_PREFIX
              valueFrom: { configMapKeyRef: { name: rolegraph, key: USER_PREFIX } }
            - name: GROUP_PREFIX
              valueFrom: { configMapKeyRef: { name: rolegraph, key: GROUP_PREFIX } }
          envFrom:
            - configMapRef: { name: rolegraph }
          # The kubelet cannot reach loopback, so the probes go through the proxy.
          startupProbe:
            httpGet: { path: /healthz, port: 4180 }
            failureThreshold: 60
          livenessProbe:
            httpGet: { path: /healthz, port: 4180 }
            timeoutSeconds: 5
          readinessProbe:
            httpGet: { path: /readyz, port: 4180 }
            timeoutSeconds: 5
          resources:
            requests: { cpu: 100m, memory: 256Mi }
            limits: { memory: 2Gi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: account, mountPath: /var/run/secrets/kubernetes.io/serviceaccount, readOnly: true }
            - { name: secret, mountPath: /secret, readOnly: true }
        - name: oauth2-proxy
          image: quay.io/oauth2-proxy/oauth2-proxy:v7.15.3
          args:
            - --http-address=0.0.0.0:4180
            - --upstream=http://127.0.0.1:7222/
            - --upstream-timeout=5m
            - --provider=oidc
            - --oidc-issuer-url=$(ISSUER_URL)
            - --redirect-url=https://$(PUBLIC_HOST)/oauth2/callback
            - --scope=openid email profile
            - --code-challenge-method=S256
            - --email-domain=*
            - --cookie-expire=8h
            - --request-logging=false
            # Programs send an ID token as a bearer, and get 401 in place of the sign-in page.
            - --skip-jwt-bearer-tokens=true
            - --api-route=^/api/
            - --skip-auth-route=GET=^/(healthz|readyz|metrics)$
            - --pass-basic-auth=false
            # The API server reads only the ID token, so groups from the provider's userinfo must not count.
            - --skip-claims-from-profile-url=true
          env:
            - name: OAUTH2_PROXY_CLIENT_ID
              valueFrom: { secretKeyRef: { name: rolegraph, key: client-id } }
            - name: OAUTH2_PROXY_CLIENT_SECRET
              valueFrom: { secretKeyRef: { name: rolegraph, key: client-secret } }
            - name: OAUTH2_PROXY_COOKIE_SECRET
              valueFrom: { secretKeyRef: { name: rolegraph, key: cookie-secret } }
          envFrom:
            - configMapRef: { name: rolegraph }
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
      volumes:
        - name: secret
          secret:
            secretName: rolegraph
            items: [{ key: metrics-token, path: metrics-token }]
        - name: account
          projected:
            sources:
              - serviceAccountToken: { path: token }
              - configMap: { name: kube-root-ca.crt }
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
