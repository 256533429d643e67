apiVersion: v1
kind: Service
metadata:
  name: linkrec-nats
spec:
  clusterIP: None
  publishNotReadyAddresses: true # they must find each other to become ready
  selector: {app: linkrec-nats}
  ports:
    - {name: client, port: 4222}
    - {name: cluster, port: 6222}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: linkrec-nats
spec:
  serviceName: linkrec-nats
  replicas: 3
  podManagementPolicy: Parallel
  selector:
    matchLabels: {app: linkrec-nats}
  template:
    metadata:
      labels: {app: linkrec-nats}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10002
        runAsGroup: 10002
        fsGroup: 10002
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: DoNotSchedule
          labelSelector:
            matchLabels: {app: linkrec-nats}
      containers:
        - name: nats
          image: nats:2.11-alpine
          command: [nats-server, -c, /etc/nats/nats.conf]
          env:
            - name: NATS_NAME
              valueFrom: {fieldRef: {fieldPath: metadata.name}}
            - name: NATS_PASSWORD
              valueFrom: {secretKeyRef: {name: linkrec-nats, key: password}}
            - {name: NATS_ROUTE_0, value: "'nats://linkrec:$(NATS_PASSWORD)@linkrec-nats-0.linkrec-nats:6222'"}
            - {name: NATS_ROUTE_1, value: "'nats://linkrec:$(NATS_PASSWORD)@linkrec-nats-1.linkrec-nats:6222'"}
            - {name: NATS_ROUTE_2, value: "'nats://linkrec:$(NATS_PASSWORD)@linkrec-nats-2.linkrec-nats:6222'"}
          # NATS checks all of its files after a crash, which may take an hour here.
          startupProbe:
            httpGet: {path: "/healthz?js-enabled-only=true", port: 8222}
            periodSeconds: 10
            failureThreshold: 360
          readinessProbe:
            httpGet: {path: /healthz, port: 8222}
          livenessProbe:
            httpGet: {path: "/healthz?js-enabled-only=true", port: 8222}
            periodSeconds: 30
          resources:
            requests: {cpu: 500m, memory: 1Gi}
            limits: {memory: 2Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: config, mountPath: /etc/nats}
            - {name: data, mountPath: /data}
      volumes:
        - name: config
          configMap: {name: linkrec-nats}
  volumeClaimTemplates:
    - metadata: {name: data}
      spec:
        accessModes: [ReadWriteOnce]
        resources: {requests: {storage: 20Gi}}
