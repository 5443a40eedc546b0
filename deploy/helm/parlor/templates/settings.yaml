{{- $server := .Values.server }}
{{- $redis := .Values.redis }}
{{- if and $redis.minReplicas (not $redis.url) }}
{{- fail "redis.minReplicas needs redis.url: the bundled Redis has no replicas, so no move would be acknowledged" }}
{{- end }}
{{- $jwt := $server.jwt }}
{{- if not (has (list $jwt.issuer $jwt.audience $jwt.jwks | compact | len) (list 0 3)) }}
{{- fail "server.jwt needs all of issuer, audience and jwks, or none" }}
{{- end }}
{{- $admin := (.Values.admin).enabled }}
{{- $webhooks := and (.Values.webhooks).url .Values.webhooks | default dict }}
{{- $archive := include "parlor.archive" . | fromJson }}
{{- $settings := dict
  "LISTEN" "0.0.0.0:50051"
  "METRICS_LISTEN" "0.0.0.0:9464"
  "LOG_LEVEL" $server.logLevel
  "LOG_FORMAT" $server.logFormat
  "WEB" (ternary "on" "off" $server.web)
  "GUESTS" (ternary "on" "off" $server.guests)
  "ACCOUNTS" (ternary "on" "off" $server.accounts)
  "CLIENT_TABLES" (and (ne (toString $server.clientTables) "all") $server.clientTables)
  "SELF_DELETE" (and (eq (toString $server.selfDelete) "false") "off")
  "CHAT" (and (eq (toString $server.chat) "false") "off")
  "RATE_LIMITS" (ternary "on" "off" $server.rateLimits)
  "ENDED_RETENTION" $server.endedRetention
  "CORS_ORIGINS" (join "," $server.corsOrigins)
  "TRUSTED_PROXIES" (join "," $server.trustedProxies)
  "DRAIN_PAUSE" (printf "%ds" (int $server.drainPauseSeconds))
  "OTLP_ENDPOINT" $server.otlpEndpoint
  "GAMES_DIR" (and (include "parlor.gamesVolume" .) "/games")
  "GAME_LOGS" (and (.Values.games).logs "on")
  "JWT_ISSUER" $jwt.issuer
  "JWT_AUDIENCE" (join "," $jwt.audience)
  "JWKS" $jwt.jwks
  "JWT_AUDIENCE_CLAIM" $jwt.audienceClaim
  "JWT_NAME_CLAIM" (join "," $jwt.nameClaim)
  "JWT_GUEST_CLAIM" (join "," $jwt.guestClaim)
  "ADMIN_LISTEN" (and $admin "0.0.0.0:50052")
  "ADMIN_KEY_FILE" (and $admin "/etc/parlor/admin-keys")
  "WEBHOOK_URL" $webhooks.url
  "WEBHOOK_SECRET_FILE" (and $webhooks.url "/etc/parlor/webhook-secret")
  "WEBHOOK_EVENTS" (join "," $webhooks.events)
  "WEBHOOK_TIMEOUT" $webhooks.timeout
  "WEBHOOK_BACKLOG" (int $webhooks.backlog)
  "TURN_REMINDER" $webhooks.turnReminder
  "SIGNING_KEY_FILE" "/etc/parlor/signing-key"
  "TLS_CERT_FILE" (and .Values.tls.existingSecret "/etc/parlor/tls.crt")
  "TLS_KEY_FILE" (and .Values.tls.existingSecret "/etc/parlor/tls.key")
  "REDIS_URL" ($redis.url | default (printf "redis://%s-redis:6379" (include "parlor.fullname" .)))
  "REDIS_PASSWORD_FILE" (and (include "parlor.redisPasswordSecret" .) "/etc/parlor/redis-password")
  "REDIS_CA_FILE" (and $redis.ca.existingSecret "/etc/parlor/redis-ca.crt")
  "REDIS_KEY_PREFIX" $redis.keyPrefix
  "REDIS_MIN_REPLICAS" (int $redis.minReplicas)
  "ARCHIVE_AFTER" $archive.after
  "ARCHIVE_CONNECTIONS" (int $archive.connections)
}}
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "parlor.metadata" (list . "" "server") | nindent 2 }}
data:
  {{- range $name, $value := $settings }}
  {{- if $value }}
  PARLOR_{{ $name }}: {{ quote $value }}
  {{- end }}
  {{- end }}
