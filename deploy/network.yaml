# Traffic between these pods is not encrypted and uses random ports, so they admit only each other
# and reach nothing else but DNS.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: fuzzygrid-internal
spec:
  podSelector: &ours
    matchLabels:
      app.kubernetes.io/part-of: fuzzygrid
  policyTypes: [Ingress, Egress]
  ingress:
    - from:
        - podSelector: *ours
  egress:
    - to:
        - podSelector: *ours
    - to:
        - namespaceSelector:
            matchLabels:
              kubernetes.io/metadata.name: kube-system
          podSelector:
            matchLabels:
              k8s-app: kube-dns
      ports:
        - {protocol: UDP, port: 53}
        - {protocol: TCP, port: 53}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: fuzzygrid-server
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/part-of: fuzzygrid
      app.kubernetes.io/component: server
  policyTypes: [Ingress]
  ingress:
    # TLS and tokens guard this port.
    - ports:
        - {protocol: TCP, port: 50051}
    # Nothing guards this one.
    - from:
        - namespaceSelector:
            matchLabels:
              kubernetes.io/metadata.name: monitoring
      ports:
        - {protocol: TCP, port: 9090}
