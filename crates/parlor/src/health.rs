//! `parlor health`: asks a server whether it is serving.

use std::time::Duration;

use anyhow::{bail, ensure};
use parlor_client::Code;

use crate::remote::Remote;
use crate::terminal::{self, say};

const TIME_LIMIT: Duration = Duration::from_secs(5);

#[derive(clap::Args, Debug)]
pub struct Args {
    #[command(flatten)]
    remote: Remote,
    /// What to ask about: readiness (the default), liveness, or a gRPC service's full name
    #[arg(long, env = "PARLOR_SERVICE", value_name = "NAME")]
    service: Option<String>,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    terminal::run(async {
        let service = args.service.as_deref().unwrap_or_default().trim();
        for server in args.remote.addresses()? {
            let client = args.remote.client_for(&server.to_string());
            match client.patience(Duration::ZERO).call_timeout(TIME_LIMIT).build()?.is_serving(service).await {
                Err(error) if error.code() == Code::NotFound => {
                    bail!("{server} knows no service `{service}`; ask about readiness or liveness")
                }
                serving => {
                    ensure!(serving?, "{server} is NOT_SERVING: it is draining or its store is away; see its log")
                }
            }
        }
        say("SERVING")
    })
}
