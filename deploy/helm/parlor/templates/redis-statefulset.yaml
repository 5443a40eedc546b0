{{- if not .Values.redis.url }}
{{- $redis := .Values.redis.bundled }}
apiVersion: apps/v1
kind: StatefulSet
metadata:
  {{- include "parlor.metadata" (list . "-redis" "redis") | nindent 2 }}
spec:
  serviceName: {{ include "parlor.fullname" . }}-redis
  replicas: 1
  selector:
    matchLabels:
      {{- include "parlor.selector" (list . "redis") | nindent 6 }}
  template:
    metadata:
      # No version among them, so that an upgrade of Parlor leaves Redis running.
      labels:
        {{- include "parlor.selector" (list . "redis") | nindent 8 }}
    spec:
      {{- include "parlor.pod" (list . $redis) | nindent 6 }}
      containers:
        - name: redis
          {{- include "parlor.image" (list $redis.image "") | nindent 10 }}
          command: [redis-server]
          args: [
            --bind, 0.0.0.0,
            --dir, /data,
            --save, "",
            --appendonly, "yes",
            --appendfsync, {{ quote $redis.appendfsync }},
            --maxmemory, {{ quote $redis.maxmemory }},
            --maxmemory-policy, noeviction,
            --requirepass, $(REDISCLI_AUTH)]
          env:
            - name: REDISCLI_AUTH
              valueFrom:
                secretKeyRef:
                  name: {{ include "parlor.redisPasswordSecret" . }}
                  key: {{ quote .Values.redis.password.existingSecretKey }}
          ports:
            - {name: redis, containerPort: 6379}
          # Redis listens, but refuses commands, while it loads its data.
          livenessProbe:
            tcpSocket: {port: 6379}
            initialDelaySeconds: 10
            timeoutSeconds: 5
          readinessProbe:
            exec:
              command: [redis-cli, -h, 127.0.0.1, -e, ping]
            periodSeconds: 3
            timeoutSeconds: 3
          resources:
            {{- toYaml $redis.resources | nindent 12 }}
          securityContext:
            {{- toYaml .Values.securityContext | nindent 12 }}
          volumeMounts:
            - {name: data, mountPath: /data}
  volumeClaimTemplates:
    - apiVersion: v1
      kind: PersistentVolumeClaim
      metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        {{- with $redis.persistence.storageClass }}
        storageClassName: {{ quote . }}
        {{- end }}
        resources:
          requests:
            storage: {{ $redis.persistence.size }}
{{- end }}
