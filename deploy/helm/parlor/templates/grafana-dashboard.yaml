{{- if .Values.grafanaDashboard.enabled }}
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "parlor.metadata" (list . "-dashboard" "metrics") | nindent 2 }}
    {{- with .Values.grafanaDashboard.labels }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
data:
  parlor.json: {{ .Files.Get "monitoring/dashboard.json" | toJson }}
{{- end }}
