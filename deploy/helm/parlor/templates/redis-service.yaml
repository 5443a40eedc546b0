{{- if not .Values.redis.url }}
apiVersion: v1
kind: Service
metadata:
  {{- include "parlor.metadata" (list . "-redis" "redis") | nindent 2 }}
spec:
  selector:
    {{- include "parlor.selector" (list . "redis") | nindent 4 }}
  ports:
    - {name: redis, port: 6379, targetPort: redis}
{{- end }}
