//! How the servers of a test are set up.

use std::path::PathBuf;
use std::sync::Arc;

use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair};
use tempfile::TempDir;

/// All that Parlor's Redis user needs, with the default key prefix.
pub const ACL_RULES: &str = "~parlor:* &parlor:* +ping +info +select +client|setname +get +set +del +lindex +lrange \
    +lset +rpush +zadd +zrem +zcard +zcount +zrange +zscore +scan +eval +evalsha +script|load +ssubscribe +sunsubscribe +spublish \
    +pubsub|shardnumsub +wait +asking +cluster|info +cluster|slots";

pub(crate) const ADMIN_PASSWORD: &str = "admin-secret";

/// The set-up of every data node in a test. The default is plain TCP with no persistence.
#[derive(Clone, Default)]
pub struct Options {
    pub(crate) config: Vec<String>,
    pub(crate) certificates: Option<Arc<TempDir>>,
    pub(crate) linked: bool,
}

impl Options {
    /// Adds a line of `redis.conf`.
    pub fn config(mut self, line: impl Into<String>) -> Self {
        self.config.push(line.into());
        self
    }

    /// Writes every change to the disk before it is answered.
    pub fn durable(self) -> Self {
        self.config("appendonly yes").config("appendfsync always")
    }

    /// Puts a [`Link`](crate::Link) before each data node, and before its port on a cluster's bus.
    pub fn linked(mut self) -> Self {
        self.linked = true;
        self
    }

    /// Has URLs use TLS, and a user that has only [`ACL_RULES`].
    pub fn secure(self) -> Self {
        self.secure_with(certificates().expect("certificates"))
    }

    /// Like [`Self::secure`], with one certificate that is its own authority.
    pub fn self_signed(self, certificate: &CertificateParams) -> Self {
        let key = KeyPair::generate().expect("a key");
        let pem = certificate.self_signed(&key).expect("a certificate").pem();
        self.secure_with([("ca.pem", pem.clone()), ("cert.pem", pem), ("key.pem", key.serialize_pem())])
    }

    fn secure_with(mut self, files: [(&str, String); 3]) -> Self {
        let dir = tempfile::tempdir().expect("a directory for certificates");
        for (name, pem) in files {
            std::fs::write(dir.path().join(name), pem).expect("a certificate file");
        }
        self.certificates = Some(Arc::new(dir));
        self
    }

    /// The authority that signed the servers' certificate, if they are [secure](Self::secure).
    pub fn ca_file(&self) -> Option<PathBuf> {
        self.certificates.as_ref().map(|dir| dir.path().join("ca.pem"))
    }

    /// A URL for Parlor. `kind` is empty, `+cluster` or `+sentinel`.
    pub(crate) fn url(&self, kind: &str, ports: impl IntoIterator<Item = u16>) -> String {
        let hosts = ports.into_iter().map(|port| format!("127.0.0.1:{port}")).collect::<Vec<_>>().join(",");
        match self.certificates {
            Some(_) => format!("rediss{kind}://parlor:user%2Fsecret@{hosts}"),
            None => format!("redis{kind}://{hosts}"),
        }
    }

    /// The lines that turn on TLS and passwords, for a server whose user has these rules.
    pub(crate) fn security(&self, tls_port: u16, rules: &str) -> Vec<String> {
        let Some(dir) = &self.certificates else { return Vec::new() };
        vec![
            format!("tls-port {tls_port}"),
            format!("tls-cert-file {:?}", dir.path().join("cert.pem")),
            format!("tls-key-file {:?}", dir.path().join("key.pem")),
            format!("tls-ca-cert-file {:?}", dir.path().join("ca.pem")),
            "tls-auth-clients no".to_owned(),
            "tls-replication yes".to_owned(),
            format!("requirepass {ADMIN_PASSWORD}"),
            format!("user parlor on >user/secret {rules}"),
        ]
    }
}

pub(crate) fn certificates() -> Result<[(&'static str, String); 3], rcgen::Error> {
    let mut authority = CertificateParams::default();
    authority.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
    authority.distinguished_name.push(DnType::CommonName, "Parlor test authority");
    let authority = CertifiedIssuer::self_signed(authority, KeyPair::generate()?)?;
    let key = KeyPair::generate()?;
    let certificate = CertificateParams::new(["127.0.0.1".to_owned()])?.signed_by(&key, &authority)?;
    Ok([("ca.pem", authority.pem()), ("cert.pem", certificate.pem()), ("key.pem", key.serialize_pem())])
}
