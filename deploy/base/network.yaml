# Ray uses random ports, so these pods admit only each other, and reach nothing else but DNS.
# Only the front ends may also crawl.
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
      app.kubernetes.io/name: fuzzy-server
  policyTypes: [Ingress, Egress]
  egress:
    # For the crawler. Remove this if the server need not fetch pages.
    - to:
        - ipBlock:
            cidr: 0.0.0.0/0
            except: [10.0.0.0/8, 100.64.0.0/10, 169.254.0.0/16, 172.16.0.0/12, 192.168.0.0/16]
      ports:
        - {protocol: TCP, port: 80}
        - {protocol: TCP, port: 443}
  ingress:
    # TLS, tokens and accounts guard these ports.
    - ports:
        - {protocol: TCP, port: 50051}
        - {protocol: TCP, port: 8443}
    # Nothing guards this one.
    - from:
        - namespaceSelector:
            matchLabels:
              kubernetes.io/metadata.name: monitoring
      ports:
        - {protocol: TCP, port: 9090}
