apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - access.yaml
  - server.yaml
configMapGenerator:
  - name: rolegraph
    namespace: rolegraph
    literals:
      # The name of your Ingress, and the identity provider that the API server trusts.
      - PUBLIC_HOST=rolegraph.example.com
      - ISSUER_URL=https://login.example.com
      # Required, even if empty: what the API server puts before the names of users and of groups.
      # `kubectl auth whoami` shows both. The pod does not start without them.
      # - "USER_PREFIX="
      # - "GROUP_PREFIX=oidc:"
images:
  # No image is published. Build one from the Dockerfile, and name it here.
  - name: rolegraph
    newTag: 0.2.0
