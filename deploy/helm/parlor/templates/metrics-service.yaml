apiVersion: v1
kind: Service
metadata:
  {{- include "parlor.metadata" (list . "-metrics" "metrics") | nindent 2 }}
spec:
  selector:
    {{- include "parlor.selector" (list . "server") | nindent 4 }}
  ports:
    - {name: metrics, port: 9464, targetPort: metrics}
