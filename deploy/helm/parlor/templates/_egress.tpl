{{/*
The ports that the server calls out on, as a YAML list of {setting, port, ruled, guessed}. A port is `ruled` if one of
networkPolicy.egress names it, and `guessed` if its URL comes from a Secret or the like, which the chart does not read.
*/}}
{{- define "parlor.egressNeeds" -}}
{{- $archivePort := (.Values.archive).port | default 5432 | int }}
{{- $usualPorts := dict "PARLOR_ARCHIVE_URL" $archivePort "PARLOR_JWKS" 443 "PARLOR_WEBHOOK_URL" 443 "PARLOR_REDIS_URL" 6379 "PARLOR_OTLP_ENDPOINT" 4317 "OTEL_EXPORTER_OTLP_ENDPOINT" 4317 "OTEL_EXPORTER_OTLP_TRACES_ENDPOINT" 4317 }}
{{- $env := dict
  "PARLOR_ARCHIVE_URL" (dict "value" (and (.Values.archive).existingSecret (printf "postgres://archive:%d" $archivePort)))
  "PARLOR_JWKS" (dict "value" .Values.server.jwt.jwks)
  "PARLOR_OTLP_ENDPOINT" (dict "value" .Values.server.otlpEndpoint)
  "PARLOR_REDIS_URL" (dict "value" .Values.redis.url)
  "PARLOR_WEBHOOK_URL" (dict "value" (.Values.webhooks).url)
}}
{{- range .Values.extraEnv }}
{{- $_ := set $env .name . }}
{{- end }}
{{- range $setting, $usual := $usualPorts }}
{{- $variable := get $env $setting | default dict }}
{{- $url := $variable.value | default "" | toString | trim | lower }}
{{- $guessed := or (hasKey $variable "valueFrom") (regexMatch `^\$\(|:\$\(\w+\)(/|$)` $url) }}
{{- $ports := $guessed | ternary (list $usual) (include "parlor.urlPorts" $url | splitList " " | compact | uniq) }}
{{- range $port := $ports }}
{{- $ruled := false }}
{{- range $.Values.networkPolicy.egress }}
{{- /* A rule for every port of some peers is taken to be Redis's, as no pod could have started without one. */}}
{{- $ruled = or $ruled (and (not .ports) (or (not .to) (eq $setting "PARLOR_REDIS_URL"))) }}
{{- range .ports }}
{{- $covers := and (le (int .port) (int $port)) (le (int $port) (int (.endPort | default .port))) }}
{{- $ruled = or $ruled (and $covers (eq (.protocol | default "TCP") "TCP")) }}
{{- end }}
{{- end }}
- {setting: {{ $setting }}, port: {{ $port }}, ruled: {{ $ruled }}, guessed: {{ $guessed }}}
{{- end }}
{{- end }}
{{- end }}

{{/* The ports of a URL's hosts, with a space before each. A file's path has none. */}}
{{- define "parlor.urlPorts" -}}
{{- $scheme := regexFind `^[a-z+]+://` . | trimSuffix "://" -}}
{{- if $scheme -}}
{{- $sentinel := hasSuffix "sentinel" $scheme -}}
{{- $usual := get (dict "http" 80 "https" 443 "postgres" 5432 "postgresql" 5432) $scheme | default (ternary 26379 6379 $sentinel) -}}
{{- range regexReplaceAll `^[a-z+]+://(?:[^/?#]*@)?([^/?#]*).*$` . "${1}" | splitList "," -}}
{{- print " " (trim . | regexFind `:\d+$` | trimPrefix ":" | default $usual) -}}
{{- end -}}
{{- /* Only the sentinels know their primary's port. */ -}}
{{- if $sentinel }} 6379{{ end -}}
{{- end -}}
{{- end }}
