# NATS holds the whole graph, and speaks no TLS here, so only the replicas may reach it.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: linkrec-nats
spec:
  podSelector:
    matchLabels: {app: linkrec-nats}
  ingress:
    - from:
        - podSelector:
            matchExpressions:
              - {key: app, operator: In, values: [linkrec, linkrec-nats]}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: linkrec-nats
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app: linkrec-nats}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: linkrec
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app: linkrec}
