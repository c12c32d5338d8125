# The corpus and its data in a bucket. volume/ keeps them on shared volumes instead.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: fuzzygrid
# `bases`, `env` and `patchesJson6902` are the spellings that old and new kubectl both read.
bases:
  - base
resources:
  - bucket-network.yaml
secretGenerator:
  - name: fuzzygrid-storage
    env: secrets/bucket.env
images:
  - name: fuzzygrid
    newName: fuzzygrid # put your registry in front
    newTag: 0.1.0
