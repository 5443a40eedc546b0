{{- define "parlor.name" -}}
{{- .Values.nameOverride | default .Chart.Name | trunc 63 | trimSuffix "-" -}}
{{- end }}

{{/* At most 46 characters: with "-redis", that is the longest name that a StatefulSet's pods can be labelled with. */}}
{{- define "parlor.fullname" -}}
{{- $name := include "parlor.name" . -}}
{{- $joined := contains $name .Release.Name | ternary .Release.Name (printf "%s-%s" .Release.Name $name) -}}
{{- .Values.fullnameOverride | default $joined | trunc 46 | trimSuffix "-" -}}
{{- end }}

{{- define "parlor.serviceAccountName" -}}
{{- .Values.serviceAccount.name | default (.Values.serviceAccount.create | ternary (include "parlor.fullname" .) "default") -}}
{{- end }}

{{- define "parlor.signingKeySecret" -}}
{{- .Values.signingKey.existingSecret | default (printf "%s-signing-key" (include "parlor.fullname" .)) -}}
{{- end }}

{{/* Empty when there is no password. */}}
{{- define "parlor.redisPasswordSecret" -}}
{{- if .Values.redis.password.existingSecret -}}
{{- .Values.redis.password.existingSecret -}}
{{- else if not .Values.redis.url -}}
{{- include "parlor.fullname" . }}-redis
{{- end -}}
{{- end }}

{{/* Takes (list $ component). */}}
{{- define "parlor.selector" -}}
app.kubernetes.io/name: {{ include "parlor.name" (first .) | quote }}
app.kubernetes.io/instance: {{ (first .).Release.Name | quote }}
app.kubernetes.io/component: {{ last . }}
{{- end }}

{{/* Takes (list $ component). */}}
{{- define "parlor.labels" -}}
{{- $root := first . -}}
{{ include "parlor.selector" . }}
app.kubernetes.io/version: {{ $root.Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ $root.Release.Service }}
helm.sh/chart: {{ printf "%s-%s" $root.Chart.Name $root.Chart.Version | replace "+" "_" }}
{{- end }}

{{/* An object's name, namespace and labels. Takes (list $ suffix component). */}}
{{- define "parlor.metadata" -}}
name: {{ include "parlor.fullname" (first .) }}{{ index . 1 }}
namespace: {{ (first .).Release.Namespace | quote }}
labels:
  {{- include "parlor.labels" (list (first .) (last .)) | nindent 2 }}
{{- end }}
