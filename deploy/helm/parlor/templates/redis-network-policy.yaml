{{- if and .Values.networkPolicy.enabled (not .Values.redis.url) }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "parlor.metadata" (list . "-redis" "redis") | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      {{- include "parlor.selector" (list . "redis") | nindent 6 }}
  policyTypes: [Ingress, Egress]
  ingress:
    - ports: [{port: 6379}]
      from:
        - podSelector:
            matchLabels:
              {{- include "parlor.selector" (list . "server") | nindent 14 }}
{{- end }}
