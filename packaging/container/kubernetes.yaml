# Two servers on one PostgreSQL database. Set the image and the host below, then:
#   kubectl create secret generic micro-seq --from-literal=password=... --from-literal=token=...
#   kubectl apply -f kubernetes.yaml
# On the very first start, and never again, create the tables:
#   kubectl exec micro-seq-0 -- micro-seq init
# It is a StatefulSet because each server's witness must outlive its pod.
apiVersion: v1
kind: Service
metadata:
  name: micro-seq
spec:
  selector: {app: micro-seq}
  ports:
    - {name: http, port: 8080}
    - {name: line, port: 7070}
    - {name: resp, port: 6380}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: micro-seq
spec:
  serviceName: micro-seq
  replicas: 2
  podManagementPolicy: Parallel
  selector:
    matchLabels: {app: micro-seq}
  template:
    metadata:
      labels: {app: micro-seq}
    spec:
      # Otherwise a service named seq-db would set SEQ_DB_PORT.
      enableServiceLinks: false
      securityContext: {runAsNonRoot: true, fsGroup: 10001}
      containers:
        - name: micro-seq
          image: registry.example.com/micro-seq:2.0.0
          env:
            - {name: SEQ_DB_DRIVER, value: pgsql}
            - {name: SEQ_DB_PATH, value: ""}
            - {name: SEQ_DB_HOST, value: postgres}
            - {name: SEQ_DB_NAME, value: seq}
            - {name: SEQ_DB_USER, value: seq}
            - name: SEQ_DB_PASSWORD
              valueFrom:
                secretKeyRef: {name: micro-seq, key: password}
            - name: SEQ_ADMIN_TOKEN
              valueFrom:
                secretKeyRef: {name: micro-seq, key: token}
          livenessProbe:
            httpGet: {path: /healthz, port: 8080}
          readinessProbe:
            httpGet: {path: /readyz, port: 8080}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: witness, mountPath: /var/lib/micro-seq}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - {name: tmp, emptyDir: {}}
  volumeClaimTemplates:
    - metadata:
        name: witness
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 1Gi}
