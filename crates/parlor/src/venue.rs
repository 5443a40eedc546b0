//! Where `demo` and `play` take place: on the server that was named, or on one of their own that leaves nothing behind.

use std::net::SocketAddr;

use anyhow::{Context, Result};
use parlor_client::Client;
use parlor_server::{Server, Settings, Stop};
use tokio::sync::oneshot;

use crate::remote::Remote;

pub struct Venue {
    /// Has no session yet.
    pub client: Client,
    pub url: String,
    /// The server lives only as long as this command.
    pub is_own: bool,
}

/// Runs `visit` there. A server of its own listens on `listen`.
pub async fn visit(remote: &Remote, listen: SocketAddr, visit: impl AsyncFnOnce(Venue) -> Result<()>) -> Result<()> {
    if let Some(url) = remote.named() {
        return visit(Venue { client: remote.client().build()?, url, is_own: false }).await;
    }
    let folder = tempfile::Builder::new().prefix("parlor-").tempdir();
    let folder = folder.context("cannot make a temporary folder; set TMPDIR, or give --server")?;
    let server = Server::bind(Settings::embedded(folder.path(), listen)).await?;
    let url = server.url().to_string();
    let venue = Venue { client: Client::new(&url)?, url, is_own: true };

    let (stop, stopped) = oneshot::channel::<()>();
    let serving = tokio::spawn(server.run(async {
        stopped.await.ok();
        Stop::AtOnce
    }));
    let result = visit(venue).await;
    drop(stop);
    serving.await??;
    result
}
