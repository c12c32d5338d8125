apiVersion: v1
kind: Service
metadata:
  name: fuzzygrid
spec:
  selector:
    app.kubernetes.io/part-of: fuzzygrid
    app.kubernetes.io/name: fuzzy-server
  # Each goes only to the pods that have a port of that name.
  ports:
    - {name: grpc, port: 50051, targetPort: grpc}
    - {name: web, port: 443, targetPort: web}
