{{- with .Values.networkPolicy }}
{{- if .enabled }}
{{- $tests := dict "podSelector" (dict "matchLabels" (include "parlor.selector" (list $ "test") | fromYaml)) }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "parlor.metadata" (list $ "" "server") | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      {{- include "parlor.selector" (list $ "server") | nindent 6 }}
  policyTypes: [Ingress{{ if .egress }}, Egress{{ end }}]
  ingress:
    - ports: [{port: 50051}]
      {{- with .clientsFrom }}
      from:
        {{- append . $tests | toYaml | nindent 8 }}
      {{- end }}
    - ports: [{port: 9464}]
      from:
        {{- append (.metricsFrom | default (list (dict "namespaceSelector" dict))) $tests | toYaml | nindent 8 }}
    {{- /* A rule that names no peers would admit everyone. */}}
    {{- if and ($.Values.admin).enabled .adminFrom }}
    - ports: [{port: 50052}]
      from:
        {{- toYaml .adminFrom | nindent 8 }}
    {{- end }}
  {{- with .egress }}
  egress:
    - ports: [{port: 53, protocol: UDP}, {port: 53, protocol: TCP}]
    {{- if not $.Values.redis.url }}
    - ports: [{port: 6379}]
      to:
        - podSelector:
            matchLabels:
              {{- include "parlor.selector" (list $ "redis") | nindent 14 }}
    {{- end }}
    {{- range include "parlor.egressNeeds" $ | fromYamlArray }}
    {{- if not .ruled }}
    # For {{ .setting }}.
    - ports: [{port: {{ .port }}}]
    {{- end }}
    {{- end }}
    {{- toYaml . | nindent 4 }}
  {{- end }}
{{- end }}
{{- end }}
