# An example of values for production. Copy it, and put in your own names.
image:
  repository: registry.example.com/parlor

server:
  corsOrigins: [https://play.example.com]
  trustedProxies: [10.42.0.0/16]
  endedRetention: 90d

signingKey:
  existingSecret: parlor-signing-key
# Traefik checks this certificate against the Secret's ca.crt if it has one, and otherwise the public authorities.
tls:
  existingSecret: parlor-tls

# For your backend and staff: make this Secret, and turn it on.
admin:
  enabled: false
  existingSecret: parlor-backend
# webhooks:
#   url: https://backend.example.com/parlor
#   existingSecret: parlor-backend

redis:
  url: rediss://redis.example.com:6379
  password:
    existingSecret: parlor-redis
  ca:
    existingSecret: parlor-redis

# To keep ended matches in PostgreSQL, put its URL into this Secret.
# archive:
#   existingSecret: parlor-archive

autoscaling:
  enabled: true
  minReplicas: 3
  maxReplicas: 20
podDisruptionBudget:
  maxUnavailable: 25%
resources:
  requests: {cpu: 1, memory: 1Gi}
  limits: {memory: 2Gi}

# Traefik 3.4 or later, with its CRDs.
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
  adminFrom:
    - namespaceSelector:
        matchLabels: {kubernetes.io/metadata.name: backend}
  # The chart adds DNS, and the ports of an archive, a JWKS, a webhook receiver or a trace collector. Add `to` to narrow
  # a rule to some hosts.
  egress:
    - ports: [{port: 6379}]

serviceMonitor:
  enabled: true
prometheusRule:
  enabled: true
grafanaDashboard:
  enabled: true
