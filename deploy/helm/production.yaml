# An example of values for production. Copy it, and put in your own names.
image:
  repository: registry.example.com/parlor

server:
  corsOrigins: [https://play.example.com]
  trustedProxies: [10.42.0.0/16]

signingKey:
  existingSecret: parlor-signing-key
tls:
  existingSecret: parlor-tls

redis:
  url: rediss://redis.example.com:6379
  password:
    existingSecret: parlor-redis
  ca:
    existingSecret: parlor-redis

autoscaling:
  enabled: true
  minReplicas: 3
  maxReplicas: 20
podDisruptionBudget:
  maxUnavailable: 25%
resources:
  requests: {cpu: 1, memory: 1Gi}
  limits: {memory: 2Gi}

ingress:
  enabled: true
  className: traefik
  hosts: [parlor.example.com]
  tls:
    - secretName: parlor-tls
      hosts: [parlor.example.com]

networkPolicy:
  clientsFrom:
    - namespaceSelector:
        matchLabels: {kubernetes.io/metadata.name: ingress}
  metricsFrom:
    - namespaceSelector:
        matchLabels: {kubernetes.io/metadata.name: monitoring}
  egress:
    - ports: [{port: 6379}]

serviceMonitor:
  enabled: true
prometheusRule:
  enabled: true
grafanaDashboard:
  enabled: true

extraEnv:
  - {name: PARLOR_ENDED_RETENTION, value: 90d}
