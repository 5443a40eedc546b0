{{- $selector := include "parlor.selector" (list . "server") | fromYaml }}
{{- /* The kubelet's gRPC probes speak no TLS, so then they ask the metrics port, which gives the same answers. */}}
{{- $probePort := empty .Values.tls.existingSecret | ternary 50051 9464 }}
{{- $games := include "parlor.gamesVolume" . }}
{{- $archive := include "parlor.archive" . | fromJson }}
{{- $env := .Values.extraEnv | default list }}
{{- if eq (include "parlor.archiveSource" .) "secret" }}
{{- $url := dict "name" $archive.existingSecret "key" ($archive.existingSecretKey | default "archive-url") }}
{{- $env = prepend $env (dict "name" "PARLOR_ARCHIVE_URL" "valueFrom" (dict "secretKeyRef" $url)) }}
{{- end }}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "parlor.metadata" (list . "" "server") | nindent 2 }}
spec:
  {{- if not .Values.autoscaling.enabled }}
  replicas: {{ .Values.replicaCount }}
  {{- end }}
  strategy:
    type: RollingUpdate
    rollingUpdate:
      maxUnavailable: 0
      maxSurge: 25%
  minReadySeconds: 5
  selector:
    matchLabels:
      {{- toYaml $selector | nindent 6 }}
  template:
    metadata:
      labels:
        {{- merge (include "parlor.labels" (list . "server") | fromYaml) .Values.podLabels | toYaml | nindent 8 }}
      annotations:
        checksum/settings: {{ include (print .Template.BasePath "/settings.yaml") . | sha256sum }}
        {{- with include "parlor.secretsFromValues" . }}
        checksum/secrets: {{ sha256sum . }}
        {{- end }}
        {{- with .Values.podAnnotations }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
    spec:
      {{- include "parlor.pod" (list . .Values) | nindent 6 }}
      # The pause, then room for the 14 seconds that ending streams and calls can take.
      terminationGracePeriodSeconds: {{ add .Values.server.drainPauseSeconds 20 }}
      {{- with .Values.topologySpreadConstraints }}
      topologySpreadConstraints:
        {{- range . }}
        - {{ merge (deepCopy .) (hasKey . "labelSelector" | ternary dict (dict "labelSelector" (dict "matchLabels" $selector))) | toJson }}
        {{- end }}
      {{- end }}
      containers:
        - name: parlor
          {{- include "parlor.image" (list .Values.image .Chart.AppVersion) | nindent 10 }}
          args: [serve]
          envFrom:
            - configMapRef:
                name: {{ include "parlor.fullname" . }}
          {{- with $env }}
          env:
            {{- toYaml . | nindent 12 }}
          {{- end }}
          ports:
            - {name: grpc, containerPort: 50051}
            - {name: metrics, containerPort: 9464}
            {{- if (.Values.admin).enabled }}
            - {name: admin, containerPort: 50052}
            {{- end }}
          startupProbe:
            grpc: {port: {{ $probePort }}, service: liveness}
            periodSeconds: 2
            timeoutSeconds: 2
            failureThreshold: 60
          # Liveness does not depend on Redis: a restart would not bring Redis back.
          livenessProbe:
            grpc: {port: {{ $probePort }}, service: liveness}
            periodSeconds: 10
            timeoutSeconds: 5
          readinessProbe:
            grpc: {port: {{ $probePort }}, service: readiness}
            periodSeconds: 3
            timeoutSeconds: 3
          resources:
            {{- toYaml .Values.resources | nindent 12 }}
          securityContext:
            {{- toYaml .Values.securityContext | nindent 12 }}
          volumeMounts:
            - {name: secrets, mountPath: /etc/parlor, readOnly: true}
            {{- if $games }}
            {{- /* The kubelet would never update a subPath. */}}
            - {name: games, mountPath: /games, readOnly: true}
            {{- end }}
            {{- with .Values.extraVolumeMounts }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
      volumes:
        - name: secrets
          projected:
            defaultMode: 0440
            sources:
              - secret:
                  name: {{ include "parlor.signingKeySecret" . }}
                  items: [{key: {{ quote .Values.signingKey.existingSecretKey }}, path: signing-key}]
              {{- with include "parlor.redisPasswordSecret" . }}
              - secret:
                  name: {{ . }}
                  items: [{key: {{ quote $.Values.redis.password.existingSecretKey }}, path: redis-password}]
              {{- end }}
              {{- with .Values.redis.ca.existingSecret }}
              - secret:
                  name: {{ . }}
                  items: [{key: {{ quote $.Values.redis.ca.existingSecretKey }}, path: redis-ca.crt}]
              {{- end }}
              {{- with ($archive.ca).existingSecret }}
              - secret:
                  name: {{ quote . }}
                  items: [{key: {{ $archive.ca.existingSecretKey | default "ca.crt" | quote }}, path: archive-ca.crt}]
              {{- end }}
              {{- with .Values.tls.existingSecret }}
              - secret:
                  name: {{ . }}
                  items: [{key: tls.crt, path: tls.crt}, {key: tls.key, path: tls.key}]
              {{- end }}
              {{- range include "parlor.backendFiles" . | fromYamlArray }}
              - secret:
                  name: {{ quote .secret }}
                  items: [{key: {{ quote .key }}, path: {{ .path }}}]
              {{- end }}
        {{- with $games }}
        - name: games
          {{- . | nindent 10 }}
        {{- end }}
        {{- with .Values.extraVolumes }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
