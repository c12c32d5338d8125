apiVersion: apps/v1
kind: Deployment
metadata:
  name: fuzzygrid
spec:
  # One front end owns the actors and locks the data folder, so two cannot overlap.
  replicas: 1
  strategy:
    type: Recreate
  progressDeadlineSeconds: 3600 # the first start indexes the corpus
  selector:
    matchLabels: &labels
      app.kubernetes.io/part-of: fuzzygrid
      app.kubernetes.io/component: server
  template:
    metadata:
      labels: *labels
    spec:
      automountServiceAccountToken: false
      terminationGracePeriodSeconds: 40 # the server drains for up to 20 s
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: server
          image: fuzzygrid
          command: [fuzzy-server]
          args:
            - /corpus
            - --data-dir=/data
            - --ray-address=fuzzygrid-ray-head-svc:6379
            - --shards=2
            - --replicas=2
            - --host=0.0.0.0
            - --port=50051
            - --health-port=50052
            - --metrics-port=9090
            - --token-file=/secrets/tokens/tokens
            - --tls-cert=/secrets/tls/tls.crt
            - --tls-key=/secrets/tls/tls.key
            - --log-format=json
            - --web=8443
            - --web-host=fuzzygrid.fuzzygrid.svc
            - --accounts=/accounts/accounts.sqlite
          env:
            - {name: RAY_AUTH_MODE, value: token}
            - name: RAY_AUTH_TOKEN
              valueFrom:
                secretKeyRef: {name: fuzzygrid-ray, key: auth_token}
          ports:
            - {name: grpc, containerPort: 50051}
            - {name: health, containerPort: 50052}
            - {name: metrics, containerPort: 9090}
            - {name: web, containerPort: 8443}
          # The kubelet cannot probe over TLS, hence the second port. Only readiness depends on
          # the shards: a restart would cure neither a long first indexing nor lost workers.
          startupProbe:
            grpc: {port: 50052, service: liveness}
            periodSeconds: 2
            timeoutSeconds: 2
            failureThreshold: 150
          readinessProbe:
            grpc: {port: 50052}
            periodSeconds: 2
            timeoutSeconds: 2
            failureThreshold: 3
          livenessProbe:
            grpc: {port: 50052, service: liveness}
            periodSeconds: 10
            timeoutSeconds: 5
            failureThreshold: 6
          resources:
            requests: {cpu: "1", memory: 2Gi}
            limits: {memory: 2Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - {name: corpus, mountPath: /corpus, readOnly: true}
            - {name: data, mountPath: /data}
            - {name: accounts, mountPath: /accounts}
            - {name: tokens, mountPath: /secrets/tokens, readOnly: true}
            - {name: tls, mountPath: /secrets/tls, readOnly: true}
            - {name: tmp, mountPath: /tmp}
            - {name: shm, mountPath: /dev/shm}
      volumes:
        - {name: corpus, persistentVolumeClaim: {claimName: fuzzygrid-corpus}}
        - {name: data, persistentVolumeClaim: {claimName: fuzzygrid-data}}
        - {name: accounts, persistentVolumeClaim: {claimName: fuzzygrid-accounts}}
        - {name: tokens, secret: {secretName: fuzzygrid-tokens, defaultMode: 0440}}
        - {name: tls, secret: {secretName: fuzzygrid-tls, defaultMode: 0440}}
        - {name: tmp, emptyDir: {}}
        # For the object store of the server's own Ray node.
        - {name: shm, emptyDir: {medium: Memory, sizeLimit: 256Mi}}
---
apiVersion: v1
kind: Service
metadata:
  name: fuzzygrid
spec:
  selector:
    app.kubernetes.io/part-of: fuzzygrid
    app.kubernetes.io/component: server
  ports:
    - {name: grpc, port: 50051, targetPort: grpc}
    - {name: web, port: 443, targetPort: web}
