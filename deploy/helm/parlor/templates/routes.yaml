{{- range $kind, $route := dict "GRPCRoute" .Values.grpcRoute "HTTPRoute" .Values.httpRoute }}
{{- if $route.enabled }}
{{- if not $route.parentRefs }}
{{- fail (printf "the %s needs parentRefs that name its Gateway" $kind) }}
{{- end }}
---
apiVersion: gateway.networking.k8s.io/v1
kind: {{ $kind }}
metadata:
  {{- include "parlor.metadata" (list $ "" "server") | nindent 2 }}
  {{- with $route.annotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  parentRefs:
    {{- toYaml $route.parentRefs | nindent 4 }}
  {{- with $route.hostnames }}
  hostnames:
    {{- toYaml . | nindent 4 }}
  {{- end }}
  rules:
    - backendRefs:
        - name: {{ include "parlor.fullname" $ }}
          port: {{ $.Values.service.port }}
      {{- if eq $kind "HTTPRoute" }}
      # A stream lasts as long as its match.
      timeouts: {request: 0s}
      {{- end }}
{{- end }}
{{- end }}
