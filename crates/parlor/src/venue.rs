//! Where a command's matches take place: on the server that was named, or on one of its own that leaves nothing behind.

use std::net::{Ipv4Addr, SocketAddr};

use anyhow::{Context, Result};
use parlor_client::Client;
use parlor_custom::Console;
use parlor_server::{Server, Settings, Stop};
use tokio::runtime::{Builder, Handle};
use tokio::sync::oneshot;

use crate::remote::Remote;
use crate::verify::Rulebook;

pub struct Venue {
    /// Has no session yet.
    pub client: Client,
    pub url: String,
    /// The server lives only as long as this command.
    pub is_own: bool,
}

/// The server that a command runs if none is named.
pub struct OwnServer<'a> {
    pub games: &'a Rulebook,
    pub listen: SocketAddr,
    pub console: Option<Console>,
}

impl<'a> OwnServer<'a> {
    /// One for this machine alone, whose games print nothing.
    pub fn private(games: &'a Rulebook) -> Self {
        Self { games, listen: (Ipv4Addr::LOCALHOST, 0).into(), console: None }
    }

    async fn host(self, thread: &Handle, visit: impl AsyncFnOnce(Venue) -> Result<()>) -> Result<()> {
        let folder = tempfile::Builder::new().prefix("parlor-").tempdir();
        let folder = folder.context("cannot make a temporary folder; set TMPDIR, or give --server")?;
        let mut settings = Settings::embedded(folder.path(), self.listen);
        if let Some(games_dir) = &self.games.folder {
            settings = settings.with_games_dir(games_dir);
        }
        if let Some(console) = self.console {
            settings = settings.with_game_console(console);
        }
        let server = thread.spawn(Server::bind_with(settings, self.games.catalog.clone())).await??;
        let url = server.url().to_string();
        let venue = Venue { client: Client::new(&url)?, url, is_own: true };

        let (stop, stopped) = oneshot::channel::<()>();
        let serving = thread.spawn(server.run(async {
            stopped.await.ok();
            Stop::AtOnce
        }));
        let result = visit(venue).await;
        drop(stop);
        serving.await??;
        result
    }
}

/// Runs `visit` there.
pub async fn visit(remote: &Remote, own: OwnServer<'_>, visit: impl AsyncFnOnce(Venue) -> Result<()>) -> Result<()> {
    if let Some(url) = remote.named() {
        return visit(Venue { client: remote.client().build()?, url, is_own: false }).await;
    }
    // A thread of its own, so that neither a bench's load nor a slow terminal holds the server up.
    let runtime = Builder::new_multi_thread().worker_threads(1).enable_all().build().context("cannot start threads")?;
    let result = own.host(runtime.handle(), visit).await;
    runtime.shutdown_background();
    result
}
