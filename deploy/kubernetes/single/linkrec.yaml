apiVersion: v1
kind: Service
metadata:
  name: linkrec
spec:
  clusterIP: None
  # A replica that catches up keeps its name, so that clients and `linkrec replicas` hear why.
  publishNotReadyAddresses: true
  selector: {app: linkrec}
  ports:
    - {name: grpc, port: 7447}
    - {name: metrics, port: 9447}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: linkrec
spec:
  serviceName: linkrec
  replicas: 1 # more would be separate graphs; see ../replicas
  podManagementPolicy: Parallel
  selector:
    matchLabels: {app: linkrec}
  template:
    metadata:
      labels: {app: linkrec}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: 60
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: linkrec
          image: linkrec
          env:
            - {name: LINKRECD_TOKENS_FILE, value: /secrets/tokens/tokens}
            - {name: LINKRECD_TLS_CERT, value: /secrets/tls/tls.crt}
            - {name: LINKRECD_TLS_KEY, value: /secrets/tls/tls.key}
            - {name: LINKRECD_METRICS_LISTEN, value: "0.0.0.0:9447"}
            - {name: LINKRECD_BACKUP_DIR, value: /backups/store}
            - {name: LINKRECD_LOG_FORMAT, value: json}
            # For the probe and for `kubectl exec linkrec-0 -- linkrec ...`.
            - {name: LINKREC_TLS_CA, value: /secrets/tls/ca.crt}
            - {name: LINKREC_TLS_SERVER_NAME, value: linkrec}
          ports:
            - {name: grpc, containerPort: 7447}
            - {name: metrics, containerPort: 9447}
          # Kubernetes' own gRPC probe cannot speak TLS. The port opens once the store is loaded.
          startupProbe:
            exec: {command: [linkrec, health, --live]}
            timeoutSeconds: 6
            periodSeconds: 5
            failureThreshold: 120
          readinessProbe:
            exec: {command: [linkrec, health]}
            timeoutSeconds: 6
          livenessProbe:
            exec: {command: [linkrec, health, --live]}
            timeoutSeconds: 10
            periodSeconds: 30
          resources:
            requests: {cpu: "2", memory: 4Gi}
            limits: {memory: 4Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: data, mountPath: /data}
            - {name: backups, mountPath: /backups}
            - {name: tokens, mountPath: /secrets/tokens, readOnly: true}
            - {name: tls, mountPath: /secrets/tls, readOnly: true}
      volumes:
        - name: tokens
          secret: {secretName: linkrec-tokens, defaultMode: 0440}
        - name: tls
          secret: {secretName: linkrec-tls, defaultMode: 0440}
  volumeClaimTemplates:
    - metadata: {name: data}
      spec:
        accessModes: [ReadWriteOnce]
        resources: {requests: {storage: 10Gi}}
    - metadata: {name: backups}
      spec:
        accessModes: [ReadWriteOnce]
        resources: {requests: {storage: 20Gi}}
