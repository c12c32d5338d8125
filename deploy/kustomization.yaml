apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: fuzzygrid
resources:
  - volumes.yaml
  - ray.yaml
  - server.yaml
  - network.yaml
images:
  - name: fuzzygrid
    newName: fuzzygrid # put your registry in front
    newTag: 0.1.0
# These files are yours to make (see docs/operations.md), so there is no default secret.
secretGenerator:
  - name: fuzzygrid-tokens
    files:
      - secrets/tokens
  - name: fuzzygrid-tls
    type: kubernetes.io/tls
    files:
      - secrets/tls.crt
      - secrets/tls.key
