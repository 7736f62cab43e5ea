# No image is published. Build one from deploy/Dockerfile, and name it here.
image:
  repository: rolegraph
  # The chart's appVersion if empty.
  tag: ""
  pullSecrets: []

# The name under which viewers reach Rolegraph.
host: rolegraph.example.com

# A Secret that you create. For oidc: client-id, client-secret, cookie-secret and metrics-token. For token: token.
secretName: rolegraph

signIn:
  # oidc: each viewer signs in, and sees what their own RBAC lets them read.
  # token: whoever has the one token sees everything.
  mode: oidc
  # The identity provider that the API server trusts.
  issuerUrl: https://login.example.com
  # Add groups for Dex and Okta. Entra ID, Google and a default Keycloak refuse that scope.
  scope: openid email profile
  # As the API server's --oidc-username-claim and --oidc-groups-claim.
  userClaim: email
  groupsClaim: groups
  # Required for oidc, even if "": what the API server puts before the names of users and of groups.
  # `kubectl auth whoami` shows both.
  userPrefix: null
  groupPrefix: null
  proxyImage: quay.io/oauth2-proxy/oauth2-proxy:v7.15.3
  extraProxyArgs: []

ingress:
  enabled: false
  className: ""
  annotations: {}
  # Without it the Ingress controller's default certificate is used. The sign-in needs HTTPS.
  tlsSecretName: ""

# A volume for short links and the history. SQLite needs working file locks, so use no network file system.
storage:
  enabled: false
  size: 2Gi
  className: ""
  history: true

# The text of a policy file. /metrics then tells which of its checks fail. Set it with --set-file policy=FILE.
policy: ""

extraArgs: []
podAnnotations: {}
resources:
  requests: { cpu: 100m, memory: 256Mi }
  limits: { memory: 2Gi }
nodeSelector: {}
tolerations: []
