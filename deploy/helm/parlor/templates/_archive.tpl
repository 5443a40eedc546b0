{{/* After --reuse-values from 0.1.0, .Values.archive holds only what was set since, or is missing. */}}

{{/* Where the archive's URL comes from: "extraEnv", which wins, or "secret". Empty when the archive is off. */}}
{{- define "parlor.archiveSource" -}}
{{- $source := and (.Values.archive).existingSecret "secret" | default "" -}}
{{- range .Values.extraEnv -}}
{{- if eq .name "PARLOR_ARCHIVE_URL" -}}
{{- $source = and (or .value .valueFrom) "extraEnv" | default "" -}}
{{- end -}}
{{- end -}}
{{- $source -}}
{{- end }}

{{/* The archive's values as JSON, which hold nothing while it is off. */}}
{{- define "parlor.archive" -}}
{{- and (include "parlor.archiveSource" .) .Values.archive | default dict | toJson -}}
{{- end }}
