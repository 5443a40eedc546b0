image:
  # No image is published yet: build and push one (docs/deployment.md), and name it here.
  repository: parlor
  # Empty means the chart's appVersion.
  tag: ""
  # Such as sha256:..., in place of the tag.
  digest: ""
  pullPolicy: IfNotPresent
imagePullSecrets: []

nameOverride: ""
fullnameOverride: ""

# Ignored under autoscaling.
replicaCount: 2

# The settings of `parlor serve` that most deployments touch. Give any other through extraEnv.
server:
  logLevel: info
  # text or json.
  logFormat: json
  # Whether to serve the web page, and to let callers make guests and accounts. With both of those off, players come
  # from `jwt` or the admin API.
  web: true
  guests: true
  accounts: true
  # Which tables players may open themselves: all, unrated or none. The admin API can arrange any.
  clientTables: all
  # Whether players may delete themselves. Otherwise that is left to the admin API.
  selfDelete: true
  # Whether those who sit at a table may chat (docs/table.md).
  chat: true
  rateLimits: true
  # How long an ended match is kept, in Redis and the archive together, such as 90d or never. Empty means the server's
  # default.
  endedRetention: ""
  # Other sites whose pages may call the server, such as https://play.example.com.
  corsOrigins: []
  # The CIDRs of your ingress or gateway. Behind one that is not listed, all callers share its rate limits.
  trustedProxies: []
  # How long a stopping replica stays open while unready, so that traffic moves away first. The pod's grace
  # period follows from it.
  drainPauseSeconds: 5
  # Where to send traces, such as http://collector:4317.
  otlpEndpoint: ""
  # Your own identity provider, whose tokens the server then accepts too. Give the first three, or none.
  jwt:
    issuer: ""
    # One, or a list such as [com.example.ios, com.example.web].
    audience: ""
    # A URL, or a file from extraVolumes.
    jwks: ""
    # The claim that holds the audience, for tokens without `aud`: client_id for Cognito, azp for Clerk.
    audienceClaim: ""
    # Where a new player's name comes from, such as [user_metadata.full_name, name]. Empty means the server's default.
    nameClaim: []
    # Which tokens count as guests, and so cannot play rated, such as [firebase.sign_in_provider=anonymous].
    guestClaim: []

# Your own games, each a JavaScript file (docs/deployment.md). Running pods take up a changed, new or removed file
# without a restart.
games:
  # Sources by file name, where ".js" may be left out: --set-file games.files.sticks=sticks.js. They may hold 256 KiB
  # together. An empty one is left out, which is how to take a game away under --reuse-values.
  files: {}
  # A ConfigMap of your own, with a key such as sticks.js for each game. It holds up to 1 MiB. Where `files` has the
  # same name, that one is played.
  existingConfigMap: ""
  # For more than that, and in place of both: a volume with the files at its top, readable by the pods' user, such as
  # {persistentVolumeClaim: {claimName: games}}.
  volume: {}
  # Whether to log what games print with console.log, and their errors' messages. Both may hold a match's secrets.
  logs: false

# The admin API and its console (docs/admin.md), on port 50052 of a Service of their own, which never leaves the
# cluster. Name your backend in networkPolicy.adminFrom.
admin:
  enabled: false
  # A Secret with a line for each key: NAME:SECRET, or NAME:SECRET:staff. Restart the pods after you change it.
  existingSecret: ""
  existingSecretKey: admin-keys
  # Or those lines themselves: --set-file admin.keys=admin-keys. A change restarts the pods. Whoever can read the
  # release's values or history can read these.
  keys: ""

# Tells your backend of results and turns (docs/webhooks.md).
webhooks:
  # Your receiver, such as https://backend.example.com/parlor. Empty sends nothing.
  url: ""
  # A Secret with the whsec_... that signs them, or several lines while you rotate. Restart the pods after you change it.
  existingSecret: ""
  existingSecretKey: webhook-secret
  # Or those lines themselves, as with admin.keys.
  secret: ""
  # Such as [match.ended, turn.waiting]. Empty means all.
  events: []
  # How long a person is to move before turn.waiting is sent, such as 5m. Empty means the server's default.
  turnReminder: ""
  # How long the receiver has to answer, such as 10s. Empty means the server's default.
  timeout: ""
  # How many deliveries may wait in Redis before some are dropped. 0 means the server's default.
  backlog: 0

# What access tokens are signed with.
signingKey:
  # Empty generates a Secret, which outlives upgrades and `helm uninstall`.
  existingSecret: ""
  existingSecretKey: signing-key

tls:
  # A kubernetes.io/tls Secret turns TLS on at the pods. A renewed certificate needs no restart.
  existingSecret: ""
  # A name in that certificate, by which Traefik or a gateway checks it. For Traefik, empty means the host for which
  # ingress.tls names the same Secret.
  serverName: ""
  # A Secret whose ca.crt signed it. Empty means a public authority or, for Traefik, a ca.crt in existingSecret.
  caSecret: ""

redis:
  # Empty runs the bundled Redis. Otherwise one of these, or its rediss form, with no password in it:
  #   redis://host:6379
  #   redis+sentinel://host:26379,host:26379/master-name
  #   redis+cluster://host:6379,host:6379
  url: ""
  password:
    # Empty generates a Secret for the bundled Redis, and sends no password to another.
    existingSecret: ""
    existingSecretKey: redis-password
  # The authority that signed your Redis's certificate, if it is not a public one.
  ca:
    existingSecret: ""
    existingSecretKey: ca.crt
  # Lets several deployments share one Redis. Empty means the server's default.
  keyPrefix: ""
  # How many Redis replicas must hold a change before it is acknowledged.
  minReplicas: 0
  # One Redis with a volume. It survives restarts, but play pauses while it is away.
  bundled:
    image:
      repository: redis
      tag: 8.2-alpine
      digest: ""
      pullPolicy: IfNotPresent
    # When it is reached, writes are refused and nothing is evicted. Keep it near half the memory limit, which leaves
    # room for rewriting the append-only file.
    maxmemory: 512mb
    # always loses no acknowledged move. everysec is faster on a slow disk, and a crash can lose two seconds of moves.
    appendfsync: always
    # Kubernetes lets neither change after the install.
    persistence:
      size: 8Gi
      # Empty means the cluster's default.
      storageClass: ""
    resources:
      requests: {cpu: 100m, memory: 1Gi}
      limits: {memory: 1Gi}
    podSecurityContext:
      runAsNonRoot: true
      runAsUser: 999
      runAsGroup: 999
      fsGroup: 999
      seccompProfile: {type: RuntimeDefault}
    nodeSelector: {}
    tolerations: []
    affinity: {}

# Moves ended matches from Redis to a PostgreSQL of your own, version 13 or later (docs/archive.md).
archive:
  # A Secret with the URL, such as postgres://parlor:PASSWORD@host:5432/parlor?sslmode=verify-full. Empty keeps ended
  # matches in Redis. Restart the pods after you change it.
  existingSecret: ""
  existingSecretKey: archive-url
  # The port in that URL, which the chart does not read. It is opened if networkPolicy.egress is set.
  port: 5432
  # How long after its end a match moves, such as 1h or 0s. Empty means the server's default.
  after: ""
  # The most connections that each replica opens. 0 means the server's default.
  connections: 0
  # The authority that signed PostgreSQL's certificate, if it is not a public one. The URL must then name its file:
  # ?sslmode=verify-full&sslrootcert=/etc/parlor/archive-ca.crt
  ca:
    existingSecret: ""
    existingSecretKey: ca.crt

# gRPC, gRPC-Web, JSON and the page. Metrics and the admin API have Services of their own, which never leave the cluster.
service:
  type: ClusterIP
  port: 50051
  annotations: {}
  # For a NodePort or LoadBalancer: Local keeps callers' addresses, which rate limits go by.
  externalTrafficPolicy: Local

# The controller must speak HTTP/2 to the pods, and let streams last. The chart tells it so if className holds traefik,
# nginx or contour. Annotations of your own, here and on the Service, win over the chart's.
ingress:
  enabled: false
  className: ""
  annotations: {}
  hosts: []
  # As in an Ingress: [{secretName: ..., hosts: [...]}].
  tls: []

# Gateway API. A GRPCRoute carries gRPC; an HTTPRoute also carries gRPC-Web, JSON and the page. A gateway takes only
# one of the two for a hostname.
grpcRoute:
  enabled: false
  # Whether to add the BackendTrafficPolicy without which Envoy Gateway cuts streams at 15 seconds: true, false, or
  # auto, which adds it if the cluster has that kind.
  envoyGateway: auto
  annotations: {}
  parentRefs: []
  hostnames: []
httpRoute:
  enabled: false
  annotations: {}
  parentRefs: []
  hostnames: []

networkPolicy:
  enabled: true
  # Who may reach the main port, as NetworkPolicy peers. Empty means anyone.
  clientsFrom: []
  # Who may reach the metrics port. Empty means any pod in the cluster.
  metricsFrom: []
  # Who may reach the admin port. Empty means nobody, though `kubectl port-forward` still works.
  adminFrom: []
  # Egress rules for the server. Empty leaves egress open. The chart adds DNS, and the ports of Redis, the archive,
  # the JWKS, the webhook receiver and the trace collector. To narrow one to some hosts, give a rule that names its port.
  egress: []

# These two need the Prometheus Operator.
serviceMonitor:
  enabled: false
  labels: {}
  interval: 30s
prometheusRule:
  enabled: false
  labels: {}

# A ConfigMap for Grafana's dashboard sidecar.
grafanaDashboard:
  enabled: false
  labels:
    grafana_dashboard: "1"

# No CPU limit: throttling would delay moves.
resources:
  requests: {cpu: 250m, memory: 256Mi}
  limits: {memory: 1Gi}

autoscaling:
  enabled: false
  minReplicas: 2
  maxReplicas: 10
  targetCPUUtilizationPercentage: 70
  # Every replica that goes makes its players reconnect, so they go one at a time.
  behavior:
    scaleDown:
      stabilizationWindowSeconds: 300
      policies: [{type: Pods, value: 1, periodSeconds: 60}]

podDisruptionBudget:
  enabled: true
  # A number or a percentage. Unlike a least number available, it is right at every size that the autoscaler picks.
  maxUnavailable: 1

# One without a labelSelector gets the server's.
topologySpreadConstraints:
  - {maxSkew: 1, topologyKey: topology.kubernetes.io/zone, whenUnsatisfiable: ScheduleAnyway}
  - {maxSkew: 1, topologyKey: kubernetes.io/hostname, whenUnsatisfiable: ScheduleAnyway}
nodeSelector: {}
tolerations: []
affinity: {}
priorityClassName: ""
podAnnotations: {}
podLabels: {}

serviceAccount:
  create: true
  name: ""
  annotations: {}

# These meet the restricted Pod Security profile. The second is for every container of the chart.
podSecurityContext:
  runAsNonRoot: true
  runAsUser: 65532
  runAsGroup: 65532
  fsGroup: 65532
  seccompProfile: {type: RuntimeDefault}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: {drop: [ALL]}

# As in a container, such as [{name: PARLOR_GUEST_RETENTION, value: 30d}]. They override what the chart sets.
extraEnv: []
extraVolumes: []
extraVolumeMounts: []
