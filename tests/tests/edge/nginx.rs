//! Heartbeats keep a stream alive through a proxy that cuts idle ones. Both periods are shortened from 15 s and 60 s.

use std::fs;
use std::process::{Child, Command};

use parlor_tests::{Launch, Player, Server, eventually, table};
use tempfile::TempDir;
use tonic::transport::Endpoint;

struct Nginx {
    process: Child,
    _folder: TempDir,
    client: Player,
}

impl Nginx {
    async fn before(server: &Server) -> Self {
        let folder = TempDir::new().unwrap();
        let socket = format!("unix:{}", folder.path().join("socket").display());
        let upstream = server.address();
        let kinds = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"];
        let temp_paths = kinds.map(|kind| format!("{kind}_temp_path temp;")).concat();
        // Run by root, nginx looks its default user's group up, and not every system has it. Others ignore `user`.
        let configuration = format!(
            "user root; daemon off; master_process off; pid pid; error_log log; events {{}}
             http {{
                 access_log off; {temp_paths}
                 server {{ listen {socket} http2; location / {{ grpc_pass grpc://{upstream}; grpc_read_timeout 4s; }} }}
             }}"
        );
        fs::write(folder.path().join("nginx.conf"), configuration).unwrap();
        let process = Command::new("nginx").args(["-e", "log", "-c", "nginx.conf", "-p"]).arg(folder.path()).spawn();
        let process = process.expect("nginx is on PATH; `make test` installs it");
        let endpoint = Endpoint::from_shared(socket).unwrap();
        let nginx = Self { process, _folder: folder, client: Player::anonymous([endpoint.connect_lazy()]) };
        eventually("nginx to listen", async || endpoint.connect().await.ok()).await;
        nginx
    }
}

impl Drop for Nginx {
    fn drop(&mut self) {
        self.process.kill().ok();
        self.process.wait().ok();
    }
}

#[tokio::test]
async fn a_stream_with_heartbeats_outlives_one_that_nginx_cuts_as_idle() {
    let watch = async |heartbeat| {
        let server = Launch::new().flag("--heartbeat", heartbeat).start().await;
        let nginx = Nginx::before(&server).await;
        let id = server.guest("Ann").await.create(table("pachisi", 2)).await.unwrap().id;
        let mut feed = nginx.client.stream(&id).await.unwrap();
        feed.snapshot().await;
        (server, nginx, id, feed)
    };
    let (server, _nginx, id, mut beating) = watch("250ms").await;
    let (_server, _nginx, _, mut silent) = watch("1h").await;

    silent.failure().await;
    server.guest("Bob").await.join(&id).await.unwrap();
    assert_eq!(beating.event().await.sequence, 2);
}
