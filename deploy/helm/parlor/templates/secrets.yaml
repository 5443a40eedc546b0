{{- /* Takes (list $ suffix component key). Keeps the value that the cluster has, and otherwise makes one. */}}
{{- define "parlor.generatedSecret" }}
{{- $root := first . }}
{{- $stored := lookup "v1" "Secret" $root.Release.Namespace (print (include "parlor.fullname" $root) (index . 1)) }}
---
apiVersion: v1
kind: Secret
metadata:
  {{- include "parlor.metadata" (initial .) | nindent 2 }}
  annotations:
    # Redis's volume outlives the release, so what goes with its data does too.
    helm.sh/resource-policy: keep
data:
  {{ last . }}: {{ $stored.data | default dict | values | first | default (randAlphaNum 64 | b64enc) | quote }}
{{- end }}

{{- if not .Values.signingKey.existingSecret }}
{{- include "parlor.generatedSecret" (list . "-signing-key" "server" .Values.signingKey.existingSecretKey) }}
{{- end }}
{{- if not (or .Values.redis.url .Values.redis.password.existingSecret) }}
{{- include "parlor.generatedSecret" (list . "-redis" "redis" .Values.redis.password.existingSecretKey) }}
{{- end }}
{{- with include "parlor.secretsFromValues" . }}
---
apiVersion: v1
kind: Secret
metadata:
  {{- include "parlor.metadata" (list $ "-from-values" "server") | nindent 2 }}
data:
  {{- trim . | nindent 2 }}
{{- end }}
