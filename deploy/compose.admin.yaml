# Adds the admin API and its console to compose.yaml, for this machine alone. docs/deployment.md explains it.
#
#   docker compose -f compose.yaml -f compose.admin.yaml up    http://127.0.0.1:50052, and the other replica on 50053
x-admin: &admin
  environment:
    PARLOR_ADMIN_LISTEN: 0.0.0.0:50052
    PARLOR_ADMIN_KEY: ${ADMIN_KEYS:?write ADMIN_KEYS=NAME:SECRET into deploy/.env, with a secret of 32 bytes or more}
  # The name under which webhooks reach a backend on this machine.
  extra_hosts: ["host.docker.internal:host-gateway"]

# The proxy has no route to this port, and PUBLISH_ADDRESS does not move it.
services:
  parlor-1:
    <<: *admin
    ports: ["127.0.0.1:50052:50052"]
  parlor-2:
    <<: *admin
    ports: ["127.0.0.1:50053:50052"]
