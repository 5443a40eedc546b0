global:
  checkNewVersion: false
  sendAnonymousUsage: false

entryPoints:
  # Takes HTTP/1.1 and HTTP/2 alike, and sets no limit on how long an answer streams. It drops any X-Forwarded-For
  # that a caller sends, and writes the caller's real address there.
  parlor:
    address: 0.0.0.0:50051
    transport:
      respondingTimeouts:
        # The request of a Play stream lasts as long as its match. Its client resumes when this ends it.
        readTimeout: 10m
  ping:
    address: 127.0.0.1:8082

ping:
  entryPoint: ping

providers:
  file:
    filename: /etc/traefik/routes.yaml
    watch: false
