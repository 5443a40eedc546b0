//! The flags that say which server a client command talks to.

use std::path::PathBuf;

use parlor_client::{Address, Builder, Client};

const DEFAULT_SERVER: &str = "http://127.0.0.1:50051";

#[derive(clap::Args, Debug)]
pub struct Remote {
    /// The server, as a URL or HOST:PORT; several with commas between them
    #[arg(long, env = "PARLOR_SERVER", value_name = "URL", value_delimiter = ',')]
    server: Vec<String>,
    /// Trust the PEM certificates in this file for an https server, instead of the system's
    #[arg(long, env = "PARLOR_CA_FILE", value_name = "FILE")]
    pub ca_file: Option<PathBuf>,
}

impl Remote {
    /// As if this server had been named.
    pub fn at(url: &str) -> Self {
        Self { server: vec![url.into()], ca_file: None }
    }

    /// The servers that were named, if any.
    pub fn named(&self) -> Option<String> {
        self.server.iter().any(|server| !server.trim().is_empty()).then(|| self.server.join(","))
    }

    /// The servers that were named, or else where `parlor serve` listens by default.
    pub fn addresses(&self) -> parlor_client::Result<Vec<Address>> {
        Address::list(self.named().as_deref().unwrap_or(DEFAULT_SERVER))
    }

    /// A client for all of [`addresses`](Self::addresses).
    pub fn client(&self) -> Builder {
        self.client_for(self.named().as_deref().unwrap_or(DEFAULT_SERVER))
    }

    pub fn client_for(&self, servers: &str) -> Builder {
        let builder = Client::builder(servers);
        match &self.ca_file {
            Some(path) => builder.ca_file(path),
            None => builder,
        }
    }
}
