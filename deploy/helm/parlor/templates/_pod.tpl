{{/* Takes (list image defaultTag). */}}
{{- define "parlor.image" -}}
{{- $image := first . -}}
{{- if $image.digest -}}
image: {{ printf "%s@%s" $image.repository $image.digest | quote }}
{{- else -}}
image: {{ printf "%s:%s" $image.repository ($image.tag | default (last .)) | quote }}
{{- end }}
imagePullPolicy: {{ $image.pullPolicy }}
{{- end }}

{{/* What all pods share. Takes (list $ values), where the values say how the pod is confined and placed. */}}
{{- define "parlor.pod" -}}
{{- $root := first . -}}
serviceAccountName: {{ include "parlor.serviceAccountName" $root }}
automountServiceAccountToken: false
{{- /* Services such as parlor-redis and parlor-admin would otherwise set PARLOR_* variables, where the server reads its settings. */}}
enableServiceLinks: false
securityContext:
  {{- toYaml (last .).podSecurityContext | nindent 2 }}
{{- range $key, $value := merge (pick (last .) "nodeSelector" "tolerations" "affinity") (pick $root.Values "imagePullSecrets" "priorityClassName") }}
{{- if $value }}
{{ dict $key $value | toYaml }}
{{- end }}
{{- end }}
{{- end }}
