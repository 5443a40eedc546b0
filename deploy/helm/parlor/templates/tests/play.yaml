{{- $name := include "parlor.fullname" . }}
{{- /* Under TLS the certificate names the public host and not the Service, so only the plain health port is asked. */}}
{{- $args := list "health" "--server" (printf "http://%s-metrics:9464" $name) }}
{{- if not .Values.tls.existingSecret }}
{{- $guestsCanPlay := and .Values.server.guests (ne (toString .Values.server.clientTables) "none") }}
{{- $args = list (ternary "demo" "health" $guestsCanPlay) "--server" (printf "http://%s:%d" $name (int .Values.service.port)) }}
{{- end }}
apiVersion: v1
kind: Pod
metadata:
  {{- include "parlor.metadata" (list . "-test" "test") | nindent 2 }}
  annotations:
    helm.sh/hook: test
    helm.sh/hook-delete-policy: before-hook-creation
spec:
  {{- include "parlor.pod" (list . (omit .Values "affinity")) | nindent 2 }}
  restartPolicy: Never
  containers:
    - name: test
      {{- include "parlor.image" (list .Values.image .Chart.AppVersion) | nindent 6 }}
      args: {{ toJson $args }}
      resources:
        requests: {cpu: 50m, memory: 64Mi}
        limits: {memory: 256Mi}
      securityContext:
        {{- toYaml .Values.securityContext | nindent 8 }}
