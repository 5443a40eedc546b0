"""A real nginx, which passes calls on as ingress-nginx does for the backend protocol GRPC."""

import socket

from machines import Machine, Network

PORT = 8080


def start(network: Network, upstream: str) -> Machine:
    machine = Machine(network, "nginx")
    temp_paths = " ".join(f"{kind}_temp_path temp;" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    # Run by root, nginx looks its default user's group up, and not every system has it. Others ignore `user`.
    (network.folder / "nginx.conf").write_text(f"""
        user root; daemon off; master_process off; pid pid; error_log stderr; events {{}}
        http {{
            access_log off; {temp_paths}
            server {{ listen {machine.address}:{PORT}; location / {{ grpc_pass grpc://{upstream}; }} }}
        }}
    """)
    machine.start(["nginx", "-e", "stderr", "-c", "nginx.conf", "-p", str(network.folder)])

    def listens() -> bool:
        with socket.socket() as connection:
            return not connection.connect_ex((machine.address, PORT))

    machine.wait_until("listening", listens)
    return machine
