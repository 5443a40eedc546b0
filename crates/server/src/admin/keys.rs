//! Admin keys: reading them, and telling which one a secret belongs to.

use std::sync::Arc;

use parlor_proto::v1::ErrorReason;
use sha2::{Digest, Sha256};
use subtle::{ConditionallySelectable, ConstantTimeEq};

use crate::base::refusal::{Refusal, Result};
use crate::base::secrets::{SecretList, without_comment};
use crate::base::text::disrupts;

const MIN_SECRET_BYTES: usize = 32;
const MAX_SECRET_BYTES: usize = 1_024;
const MAX_NAME_BYTES: usize = 64;
/// Every call is compared with all of them.
const MAX_KEYS: usize = 1_000;

/// Who is calling the admin API. Two keys may share a name, as while one replaces the other.
#[derive(Clone)]
pub(crate) struct AdminKey {
    pub name: Arc<str>,
    pub staff: bool,
    /// Tells it from the other keys.
    pub number: u32,
}

impl AdminKey {
    /// `deed` completes "a staff key cannot".
    pub(super) fn require_full(&self, deed: &str) -> Result<()> {
        if self.staff {
            return Err(Refusal::new(ErrorReason::KeyNotAllowed, format!("a staff key cannot {deed}; use a full key")));
        }
        Ok(())
    }
}

/// Each key, with the hash of its secret.
pub(crate) struct Keys(Vec<(AdminKey, [u8; 32])>);

impl Keys {
    pub(super) fn read(list: &SecretList<'_>) -> std::result::Result<Option<Self>, String> {
        let mut keys = Self(Vec::new());
        Ok(list.read(|line| keys.add(line))?.map(|_| keys))
    }

    fn add(&mut self, line: &str) -> std::result::Result<(), String> {
        let parts: Vec<_> = without_comment(line).split(':').map(str::trim).collect();
        let (name, secret, staff) = match parts[..] {
            [name, secret] => (name, secret, false),
            [name, secret, role] if role.eq_ignore_ascii_case("staff") => (name, secret, true),
            _ => return Err("is neither NAME:SECRET nor NAME:SECRET:staff".into()),
        };
        if !(MIN_SECRET_BYTES..=MAX_SECRET_BYTES).contains(&secret.len()) {
            return Err(format!(
                "has a secret of {} bytes, but one needs {MIN_SECRET_BYTES} to {MAX_SECRET_BYTES}",
                secret.len()
            ));
        }
        if !secret.bytes().all(|byte| byte.is_ascii_graphic() && !matches!(byte, b'"' | b'\'')) {
            return Err("has a secret with a space, a quote or a character that is not ASCII".into());
        }
        if name.is_empty() || name.len() > MAX_NAME_BYTES || name.contains(disrupts) {
            return Err(format!("needs a name of 1 to {MAX_NAME_BYTES} bytes, with no control characters"));
        }
        if self.find(secret).is_some() {
            return Err("has the secret of an earlier line".into());
        }
        if self.0.len() == MAX_KEYS {
            return Err(format!("is a key more than the {MAX_KEYS} allowed"));
        }
        self.0
            .push((AdminKey { name: name.into(), staff, number: self.0.len() as u32 }, Sha256::digest(secret).into()));
        Ok(())
    }

    /// It compares hashes, with every key and in constant time, so its duration tells nothing of any secret.
    pub fn find(&self, secret: &str) -> Option<&AdminKey> {
        let (given, mut found) = (Sha256::digest(secret), u32::MAX);
        for (key, hash) in &self.0 {
            found.conditional_assign(&key.number, hash[..].ct_eq(&given[..]));
        }
        self.0.get(found as usize).map(|(key, _)| key)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SECRET: &str = "0123456789abcdef0123456789abcdef";

    #[test]
    fn a_key_is_found_by_its_whole_secret_alone() {
        let mut keys = Keys(Vec::new());
        keys.add(&format!("backend:{SECRET}")).unwrap();
        keys.add(&format!("Zoë B : {SECRET}#2 : Staff  # until May: see the rota")).unwrap();
        let found = |secret: &str| keys.find(secret).map(|key| (key.name.to_string(), key.staff));
        assert_eq!(found(SECRET), Some(("backend".into(), false)));
        assert_eq!(found(&format!("{SECRET}#2")), Some(("Zoë B".into(), true)));
        for wrong in ["", "backend", &SECRET[1..], &format!("backend:{SECRET}"), &SECRET.to_uppercase()] {
            assert_eq!(found(wrong), None);
        }
    }

    #[test]
    fn a_mistyped_line_makes_no_key_and_is_not_shown() {
        let mut keys = Keys(Vec::new());
        for form in
            ["S", ":S", "S:name", "name:S:stuff", "name:S:", "name:S:staff:x", "name:\"S\"", "name:S staff", "a\tb:S"]
        {
            assert!(!keys.add(&form.replace('S', SECRET)).unwrap_err().contains(SECRET), "{form}");
        }
        keys.add(&format!("one:{SECRET}:staff")).unwrap();
        assert!(keys.add(&format!("two:{SECRET}")).unwrap_err().contains("earlier line"));
    }
}
