# Nothing may call a pod of Belfry's, but Prometheus and what other policies allow.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: belfry
spec:
  podSelector:
    matchLabels: { app.kubernetes.io/part-of: belfry }
  policyTypes: [Ingress]
  ingress:
    - from:
        - namespaceSelector:
            matchLabels: { kubernetes.io/metadata.name: monitoring }
      ports: [{ port: 8080 }]
---
# The api asks every caller for a key.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: belfry-api
spec:
  podSelector:
    matchLabels: { app.kubernetes.io/name: belfry-api }
  policyTypes: [Ingress]
  ingress:
    - ports: [{ port: 8080 }]
---
# Workers call what users name. They refuse link-local addresses themselves, and this is a second fence.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: belfry-worker
spec:
  podSelector:
    matchLabels: { app.kubernetes.io/name: {{ ternary "belfry-api" "belfry-worker" .Values.standalone }} }
  policyTypes: [Egress]
  egress:
    - ports: [{ port: 53, protocol: UDP }, { port: 53, protocol: TCP }]
    - to:
        - namespaceSelector: {}
        - ipBlock: { cidr: 0.0.0.0/0, except: [169.254.0.0/16] }
        - ipBlock: { cidr: "::/0", except: ["fe80::/10", "fd00:ec2::/32"] }
