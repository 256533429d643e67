# One server, with TLS and tokens. It needs the secrets linkrec-tokens and linkrec-tls, which
# docs/deploying.md shows how to make. Then: kubectl apply -k deploy/kubernetes/single
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [linkrec.yaml]
images:
  - name: linkrec
    newName: linkrec # where you pushed the image
    newTag: 0.1.0
