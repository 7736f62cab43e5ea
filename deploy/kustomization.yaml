apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - access.yaml
  - server.yaml
images:
  # No image is published. Build one from the Dockerfile, and name it here.
  - name: rolegraph
    newTag: 0.1.0
