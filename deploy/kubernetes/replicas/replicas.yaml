apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: linkrec
spec:
  replicas: 3
  template:
    spec:
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: DoNotSchedule
          labelSelector:
            matchLabels: {app: linkrec}
      containers:
        - name: linkrec
          env:
            - name: LINKRECD_LOG
              value: nats://linkrec-nats-0.linkrec-nats:4222,nats://linkrec-nats-1.linkrec-nats:4222,nats://linkrec-nats-2.linkrec-nats:4222
            - {name: LINKRECD_NATS_LOGIN_FILE, value: /secrets/nats/login}
          volumeMounts:
            - {name: nats, mountPath: /secrets/nats, readOnly: true}
      volumes:
        - name: nats
          secret: {secretName: linkrec-nats, defaultMode: 0440}
