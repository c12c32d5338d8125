# The front ends and the workers mount these at the same paths.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: fuzzygrid-corpus
spec:
  accessModes: [ReadWriteMany]
  resources:
    requests:
      storage: 10Gi
---
# The saved index and the added documents. Its file system must support flock across machines.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: fuzzygrid-data
spec:
  accessModes: [ReadWriteMany]
  resources:
    requests:
      storage: 40Gi
