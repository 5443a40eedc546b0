//! Takes a backup through a server's admin API.

use std::io::Write;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, anyhow};
use parlor_client::Address;
use parlor_proto::admin::v1::BackupRequest;
use parlor_proto::admin::v1::admin_service_client::AdminServiceClient;
use tonic::{Code, Request, Status};

const KEY: &str = "PARLOR_ADMIN_KEY";
const PING_AFTER: Duration = Duration::from_secs(20);

#[derive(clap::Args)]
pub struct Admin {
    /// The server's --admin-listen address. Put a full admin key in PARLOR_ADMIN_KEY
    #[arg(long, value_name = "URL", conflicts_with_all = flags_for_a_store())]
    admin: Option<String>,
    /// Trust the PEM certificates in this file for an https server, instead of the system's
    #[arg(long, env = "PARLOR_CA_FILE", value_name = "FILE")]
    ca_file: Option<PathBuf>,
}

/// In a server's own container, the environment names its store. That is no reason to refuse `--admin`.
fn flags_for_a_store() -> impl Iterator<Item = &'static str> {
    let is_typed = |flag: &&str| std::env::var_os(format!("PARLOR_{}", flag.to_uppercase())).is_none();
    ["data_dir", "redis_url"].into_iter().filter(is_typed)
}

impl Admin {
    pub fn is_named(&self) -> bool {
        self.admin.is_some()
    }

    pub async fn download(self, mut out: impl Write) -> anyhow::Result<()> {
        let address: Address = self.admin.unwrap_or_default().parse()?;
        let keys = std::env::var(KEY).unwrap_or_default();
        let secret = full_secret(&keys).with_context(|| format!("--admin needs a full admin key in {KEY}"))?;
        let mut request = Request::new(BackupRequest {});
        let bearer = format!("Bearer {secret}").parse().map_err(|_| anyhow!("{KEY} holds what no key can"))?;
        request.metadata_mut().insert("authorization", bearer);

        let endpoint = address.endpoint(self.ca_file.as_deref())?.http2_keep_alive_interval(PING_AFTER);
        let channel = endpoint.connect().await.map_err(|error| {
            anyhow!("cannot reach {address}: {}; give --admin a server's --admin-listen", anyhow!(error).root_cause())
        })?;
        let failed = |status: Status| match status.code() {
            Code::Unimplemented => anyhow!("{address} takes no backups; give --admin a server's --admin-listen"),
            Code::Unauthenticated => anyhow!("{address} does not know the key in {KEY}"),
            _ => anyhow!("the backup from {address} failed: {}", status.message()),
        };
        let mut pieces = AdminServiceClient::new(channel).backup(request).await.map_err(failed)?.into_inner();
        while let Some(piece) = pieces.message().await.map_err(failed)? {
            out.write_all(&piece.data).context("cannot write the backup")?;
        }
        Ok(())
    }
}

/// A bare secret, or that of the first full key in a server's own list of `NAME:SECRET` lines.
fn full_secret(keys: &str) -> Option<&str> {
    let lines = keys.lines().map(|line| line.split(" #").next().unwrap_or_default().trim());
    lines.filter(|line| !line.is_empty() && !line.starts_with('#')).find_map(|line| {
        match line.split(':').map(str::trim).collect::<Vec<_>>()[..] {
            [secret] | [_, secret] => Some(secret),
            _ => None,
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_key_is_a_bare_secret_or_the_first_full_one_of_a_list() {
        assert_eq!(full_secret(" abc\n"), Some("abc"));
        assert_eq!(full_secret("# keys: all\r\nsue:def:staff\r\nbackend : abc # until May: ask\r\n"), Some("abc"));
        assert_eq!(full_secret("sue:def:staff"), None);
    }
}
