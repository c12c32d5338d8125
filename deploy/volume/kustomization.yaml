# The corpus and its data on ReadWriteMany volumes, in place of a bucket.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: fuzzygrid
bases:
  - ../base
resources:
  - volumes.yaml
secretGenerator:
  - name: fuzzygrid-storage
    literals: [DIR=/corpus, DATA_DIR=/data]
patchesJson6902:
  - target: {group: apps, version: v1, kind: Deployment, name: fuzzygrid}
    path: front-end.yaml
  - target: {group: apps, version: v1, kind: Deployment, name: fuzzygrid-page}
    path: front-end.yaml
  - target: {group: ray.io, version: v1, kind: RayCluster, name: fuzzygrid-ray}
    path: worker.yaml
images:
  - name: fuzzygrid
    newName: fuzzygrid # put your registry in front
    newTag: 0.1.0
