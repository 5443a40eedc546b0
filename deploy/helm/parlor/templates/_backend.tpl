{{/* After --reuse-values from 0.1.0, .Values.admin and .Values.webhooks hold only what was set since, or are missing. */}}

{{/* The files of admin keys and webhook secrets that the pods need, as a YAML list of what parlor.secretFile gives. */}}
{{- define "parlor.backendFiles" -}}
{{- if (.Values.admin).enabled }}
{{- include "parlor.checkLines" (list "admin.keys" .Values.admin.keys `^[^:]+:[^:]{32,}(:\s*staff)?$` "NAME:SECRET or NAME:SECRET:staff, with a secret of 32 bytes or more") }}
- {{ include "parlor.secretFile" (list . "admin" "enabled" "keys" "admin-keys") }}
{{- end }}
{{- if (.Values.webhooks).url }}
{{- include "parlor.checkLines" (list "webhooks.secret" .Values.webhooks.secret `^whsec_\S+$` "whsec_ and then base64") }}
- {{ include "parlor.secretFile" (list . "webhooks" "url" "secret" "webhook-secret") }}
{{- else if or (.Values.webhooks).secret (.Values.webhooks).existingSecret }}
{{- fail "webhooks.secret and webhooks.existingSecret need webhooks.url: set it, or make them empty to send no webhooks" }}
{{- end }}
{{- end }}

{{/*
Where a file comes from: {path, secret, key}, and its `content` in base64 if that is in the values.
Takes (list $ section switch field path), where the section's switch asks for the file, and its field may hold it.
*/}}
{{- define "parlor.secretFile" -}}
{{- $section := index . 1 }}
{{- $values := get (first .).Values $section }}
{{- $content := get $values (index . 3) }}
{{- $ways := printf "%s.existingSecret or %s.%s" $section $section (index . 3) }}
{{- if and $content $values.existingSecret }}
{{- fail (printf "give %s, and make the other empty" $ways) }}
{{- else if $content }}
{{- dict "path" (last .) "secret" (printf "%s-from-values" (include "parlor.fullname" (first .))) "key" (last .) "content" (b64enc $content) | toJson }}
{{- else if $values.existingSecret }}
{{- dict "path" (last .) "secret" $values.existingSecret "key" ($values.existingSecretKey | default (last .)) | toJson }}
{{- else }}
{{- fail (printf "%s.%s needs %s" $section (index . 2) $ways) }}
{{- end }}
{{- end }}

{{/* Refuses what no pod would start with. Unlike the schema, it quotes no secret. Takes (list name text pattern form). */}}
{{- define "parlor.checkLines" -}}
{{- range $number, $line := index . 1 | default "" | trimPrefix "\ufeff" | splitList "\n" }}
{{- if not (or (regexMatch `^(#|$)` (trim $line)) (regexMatch (index $ 2) (trim $line))) }}
{{- fail (printf "line %d of %s is not %s. To give a file, use --set-file" (add1 $number) (first $) (last $)) }}
{{- end }}
{{- end }}
{{- end }}

{{/* The data of the Secret that holds the files of the values. Empty when there are none. */}}
{{- define "parlor.secretsFromValues" -}}
{{- range include "parlor.backendFiles" . | fromYamlArray }}
{{- if .content }}
{{ .key }}: {{ quote .content }}
{{- end }}
{{- end }}
{{- end }}
