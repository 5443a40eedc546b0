http:
  routers:
    parlor:
      entryPoints: [parlor]
      rule: PathPrefix(`/`)
      middlewares: [try-another]
      service: parlor

  middlewares:
    # Only when a replica could not be reached, so no call is made twice.
    try-another:
      retry:
        attempts: 3

  services:
    parlor:
      loadBalancer:
        servers:
          - url: h2c://parlor-1:50051
          - url: h2c://parlor-2:50051
        healthCheck:
          mode: grpc
          interval: 1s
          timeout: 3s
