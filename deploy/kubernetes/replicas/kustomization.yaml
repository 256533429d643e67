# Three replicas on three NATS servers. Besides the secrets of ../single it needs linkrec-nats, which
# docs/deploying.md shows how to make. Then: kubectl apply -k deploy/kubernetes/replicas
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [../single, nats.yaml, guards.yaml]
patches:
  - path: replicas.yaml
configMapGenerator:
  - name: linkrec-nats
    files: [nats.conf]
