apiVersion: ray.io/v1
kind: RayCluster
metadata:
  name: fuzzygrid-ray
spec:
  rayVersion: 2.61.0
  # The operator makes the token, in a Secret named after the cluster.
  authOptions:
    mode: token
  # Otherwise a new image never reaches running pods, and the server cannot join them.
  upgradeStrategy:
    type: Recreate
  headGroupSpec:
    rayStartParams:
      num-cpus: "0" # so that it gets no replicas and no indexing
      num-gpus: "0"
      object-store-memory: "104857600"
      include-dashboard: "false"
      dashboard-host: 127.0.0.1
      port: "6379"
    template:
      metadata:
        labels:
          app.kubernetes.io/part-of: fuzzygrid
      spec:
        automountServiceAccountToken: false
        securityContext: &pod-security
          runAsNonRoot: true
          runAsUser: 10001
          runAsGroup: 10001
          fsGroup: 10001
          fsGroupChangePolicy: OnRootMismatch
          seccompProfile:
            type: RuntimeDefault
        containers:
          - name: ray
            image: fuzzygrid
            env:
              # Give up on a silent node after about 15 s instead of 65 s.
              - {name: RAY_health_check_period_ms, value: "1000"}
              - {name: RAY_health_check_timeout_ms, value: "2000"}
            ports:
              - {name: gcs-server, containerPort: 6379}
            resources:
              requests: {cpu: 500m, memory: 2Gi}
              limits: {memory: 2Gi}
            securityContext: &container-security
              allowPrivilegeEscalation: false
              readOnlyRootFilesystem: true
              capabilities:
                drop: [ALL]
            volumeMounts:
              - {name: tmp, mountPath: /tmp}
        volumes:
          - {name: tmp, emptyDir: {}}
  workerGroupSpecs:
    - groupName: shards
      # One more than the server's --replicas, so that a lost replica has somewhere to go at once.
      replicas: 3
      minReplicas: 3
      maxReplicas: 3
      rayStartParams:
        num-cpus: "2"
        num-gpus: "0"
        object-store-memory: "268435456"
      template:
        metadata:
          labels:
            app.kubernetes.io/part-of: fuzzygrid
            app.kubernetes.io/component: worker
        spec:
          automountServiceAccountToken: false
          terminationGracePeriodSeconds: 45 # Ray drains for up to 30 s
          securityContext: *pod-security
          # The server keeps replicas on different pods; this keeps the pods on different machines.
          affinity:
            podAntiAffinity:
              requiredDuringSchedulingIgnoredDuringExecution:
                - topologyKey: kubernetes.io/hostname
                  labelSelector:
                    matchLabels:
                      app.kubernetes.io/part-of: fuzzygrid
                      app.kubernetes.io/component: worker
          containers:
            - name: ray
              image: fuzzygrid
              resources:
                requests: {cpu: "2", memory: 6Gi}
                limits: {memory: 6Gi}
              securityContext: *container-security
              volumeMounts:
                - {name: corpus, mountPath: /corpus, readOnly: true}
                - {name: data, mountPath: /data}
                - {name: tmp, mountPath: /tmp}
          volumes:
            - {name: corpus, persistentVolumeClaim: {claimName: fuzzygrid-corpus}}
            - {name: data, persistentVolumeClaim: {claimName: fuzzygrid-data}}
            - {name: tmp, emptyDir: {}}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: fuzzygrid-workers
spec:
  # The workers less one. maxUnavailable would need an owner that Kubernetes can scale.
  minAvailable: 2
  selector:
    matchLabels:
      app.kubernetes.io/part-of: fuzzygrid
      app.kubernetes.io/component: worker
