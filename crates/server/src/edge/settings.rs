//! The edge's settings. Each replica counts toward the limits for itself.

use std::net::SocketAddr;
use std::path::PathBuf;
use std::time::Duration;

use clap::Args;
use http::HeaderValue;
use ipnet::IpNet;

use crate::base::flags::{self, Rate, Switch, count, duration, period, rate};

#[derive(Clone, Args)]
pub(crate) struct Network {
    /// Where to serve gRPC, gRPC-Web, JSON, health, reflection and the web page. Port 0 takes a free one
    #[arg(long, env = "PARLOR_LISTEN", value_name = "HOST:PORT", default_value = "127.0.0.1:50051")]
    #[arg(value_parser = flags::address)]
    pub listen: SocketAddr,

    /// Serve TLS with this PEM certificate chain. A renewed file is picked up within seconds
    #[arg(long, env = "PARLOR_TLS_CERT_FILE", value_name = "FILE", requires = "tls_key_file")]
    pub tls_cert_file: Option<PathBuf>,

    /// The certificate's private key, in PEM
    #[arg(long, env = "PARLOR_TLS_KEY_FILE", value_name = "FILE", requires = "tls_cert_file")]
    pub tls_key_file: Option<PathBuf>,

    /// Threads that serve calls. One spends the least CPU on a move, so add replicas before threads
    #[arg(long, env = "PARLOR_THREADS", value_name = "N", default_value_t = 1)]
    #[arg(value_parser = clap::value_parser!(u16).range(1..=256))]
    pub threads: u16,

    /// Serve the web client at /
    #[arg(long, env = "PARLOR_WEB", value_name = "on|off", default_value = "on", hide_possible_values = true)]
    pub web: Switch,

    /// Origins whose pages may call over gRPC-Web or in JSON, with commas between them, or * for any. The built-in page needs none
    #[arg(long, env = "PARLOR_CORS_ORIGINS", value_name = "ORIGINS", value_delimiter = ',')]
    #[arg(value_parser = flags::origin)]
    pub cors_origins: Vec<HeaderValue>,

    /// Proxies whose X-Forwarded-For is believed: addresses or networks, with commas between them
    #[arg(long, env = "PARLOR_TRUSTED_PROXIES", value_name = "CIDRS", value_delimiter = ',')]
    #[arg(value_parser = flags::network)]
    pub trusted_proxies: Vec<IpNet>,

    /// How long to go on serving after SIGTERM, unready, so that the balancer can turn away
    #[arg(long, env = "PARLOR_DRAIN_PAUSE", value_name = "DURATION", default_value = "5s", value_parser = duration)]
    pub drain_pause: Duration,

    /// Ask a client of --listen to reconnect after this long, give or take a tenth, so that new replicas get load. 0 is never
    #[arg(long, env = "PARLOR_MAX_CONNECTION_AGE", value_name = "DURATION", default_value = "30m")]
    #[arg(value_parser = duration)]
    pub max_connection_age: Duration,
}

#[derive(Clone, Args)]
pub(crate) struct Limits {
    /// The largest request message
    #[arg(long, env = "PARLOR_MAX_MESSAGE_BYTES", value_name = "BYTES", default_value = "65536", value_parser = count)]
    pub max_message_bytes: usize,

    /// The longest that a call may take, or a stream may take to open. A client's shorter deadline counts instead
    #[arg(long, env = "PARLOR_CALL_TIMEOUT", value_name = "DURATION", default_value = "10s", value_parser = period)]
    pub call_timeout: Duration,

    /// Calls in flight on this replica, not counting open streams
    #[arg(long, env = "PARLOR_MAX_CALLS", value_name = "COUNT", default_value = "10000", value_parser = count)]
    pub max_calls: usize,

    /// Connections to this replica, or as many as its limit of open files allows
    #[arg(long, env = "PARLOR_MAX_CONNECTIONS", value_name = "COUNT", default_value = "100000", value_parser = count)]
    pub max_connections: usize,

    /// Open streams on this replica
    #[arg(long, env = "PARLOR_MAX_STREAMS", value_name = "COUNT", default_value = "200000", value_parser = count)]
    pub max_streams: usize,

    /// Open streams of one player
    #[arg(long, env = "PARLOR_MAX_PLAYER_STREAMS", value_name = "COUNT", default_value = "1024", value_parser = count)]
    pub max_player_streams: usize,

    /// Open streams without a token from one address
    #[arg(long, env = "PARLOR_MAX_ADDRESS_STREAMS", value_name = "COUNT", default_value = "20000")]
    #[arg(value_parser = count)]
    pub max_address_streams: usize,

    /// Enforce the rates below. Turn them off for benchmarks; the other limits always hold
    #[arg(long, env = "PARLOR_RATE_LIMITS", value_name = "on|off", default_value = "on", hide_possible_values = true)]
    pub rate_limits: Switch,

    /// Calls by one player
    #[arg(long, env = "PARLOR_PLAYER_RATE", value_name = "RATE", default_value = "50000/10s", value_parser = rate)]
    pub player_rate: Rate,

    /// SendChat calls by one player
    #[arg(long, env = "PARLOR_CHAT_RATE", value_name = "RATE", default_value = "60/1m", value_parser = rate)]
    pub chat_rate: Rate,

    /// UpdateProfile calls by one player
    #[arg(long, env = "PARLOR_PROFILE_RATE", value_name = "RATE", default_value = "60/10m", value_parser = rate)]
    pub profile_rate: Rate,

    /// ReportPlayer calls by one player
    #[arg(long, env = "PARLOR_REPORT_RATE", value_name = "RATE", default_value = "30/1h", value_parser = rate)]
    pub report_rate: Rate,

    /// Calls from one address, with or without a token
    #[arg(long, env = "PARLOR_ADDRESS_RATE", value_name = "RATE", default_value = "200000/10s", value_parser = rate)]
    pub address_rate: Rate,

    /// CreateGuest and CreateAccount calls from one address
    #[arg(long, env = "PARLOR_SIGN_UP_RATE", value_name = "RATE", default_value = "6000/1m", value_parser = rate)]
    pub sign_up_rate: Rate,

    /// SignIn calls from one address
    #[arg(long, env = "PARLOR_SIGN_IN_RATE", value_name = "RATE", default_value = "1200/1m", value_parser = rate)]
    pub sign_in_rate: Rate,
}
