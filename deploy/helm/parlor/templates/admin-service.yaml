{{- if (.Values.admin).enabled }}
{{- /* It takes nothing from .Values.service, whose type and annotations may open a Service to the internet. */}}
apiVersion: v1
kind: Service
metadata:
  {{- include "parlor.metadata" (list . "-admin" "admin") | nindent 2 }}
spec:
  type: ClusterIP
  selector:
    {{- include "parlor.selector" (list . "server") | nindent 4 }}
  ports:
    - name: admin
      appProtocol: {{ empty .Values.tls.existingSecret | ternary "kubernetes.io/h2c" "https" }}
      port: 50052
      targetPort: admin
{{- end }}
