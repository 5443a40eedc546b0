# On top of production.yaml, this takes the branches of the templates that neither it nor the defaults do.
fullnameOverride: a-name
image:
  digest: sha256:0000000000000000000000000000000000000000000000000000000000000000
imagePullSecrets: [{name: registry}]
server:
  clientTables: unrated
  selfDelete: false
  chat: false
  otlpEndpoint: http://collector:4317
  jwt:
    issuer: studio
    audience: [ios, web]
    jwks: /jwks/keys.json
    audienceClaim: client_id
    nameClaim: [user_metadata.full_name, name]
    guestClaim: is_anonymous=true
games:
  files:
    sticks: |
      export default {};
  existingConfigMap: more-games
  logs: true
admin: {enabled: true}
webhooks:
  url: https://backend.example.com:8443/parlor
  secret: whsec_YW4gZXhhbXBsZSwgd2hpY2ggc2lnbnMgbm90aGluZw==
  events: [match.ended, turn.waiting]
  turnReminder: 5m
  timeout: 10s
  backlog: 1000000
redis:
  url: rediss+sentinel://one:26379,two:26379/main
  keyPrefix: games
  minReplicas: 1
archive: {existingSecret: archive, port: 6432, after: 1h, connections: 4, ca: {existingSecret: archive}}
service: {type: LoadBalancer, port: 443, annotations: {note: "1"}}
ingress: {annotations: {note: "1"}}
grpcRoute: {enabled: true, parentRefs: [{name: gateway}], hostnames: [api.example.com], annotations: {note: "1"}}
httpRoute: {enabled: true, parentRefs: [{name: gateway}]}
serviceMonitor: {labels: {release: prometheus}}
prometheusRule: {labels: {release: prometheus}}
serviceAccount: {name: games, annotations: {note: "1"}}
topologySpreadConstraints:
  - {maxSkew: 1, topologyKey: rack, whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {team: games}}}
nodeSelector: {pool: games}
tolerations: [{key: games, operator: Exists}]
affinity:
  podAntiAffinity:
    requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: rack, labelSelector: {matchLabels: {team: batch}}}]
priorityClassName: games
podAnnotations: {note: "1"}
podLabels: {team: games}
extraEnv: [{name: PARLOR_GUEST_RETENTION, value: 30d}]
extraVolumes: [{name: jwks, configMap: {name: jwks}}]
extraVolumeMounts: [{name: jwks, mountPath: /jwks}]
