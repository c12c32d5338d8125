# The server and the workers mount the first two at the same paths.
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
---
# The web page's accounts. SQLite is not safe on a network file system, and no worker needs them.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: fuzzygrid-accounts
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests:
      storage: 1Gi
