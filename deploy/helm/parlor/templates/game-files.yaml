{{- with include "parlor.gameFiles" . | fromJson }}
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "parlor.metadata" (list $ "-game-files" "server") | nindent 2 }}
binaryData:
  {{- toYaml . | nindent 2 }}
{{- end }}
