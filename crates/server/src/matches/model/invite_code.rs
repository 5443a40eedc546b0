//! Invite codes: twelve characters of Crockford's base 32, which has no letters that look or sound like digits.
//!
//! A code's 60 bits begin with its match's partition, so that its index entry is written in the match's own commit.
//! The other 54 bits are random. A watch code has the same form.

use sha2::{Digest, Sha256};

use crate::base::ids::MatchId;

const ALPHABET: &[u8; 32] = b"0123456789ABCDEFGHJKMNPQRSTVWXYZ";
const LENGTH: usize = 12;
const RANDOM_BITS: u32 = 54;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct InviteCode(u64);

impl InviteCode {
    pub fn new(id: MatchId, random: u64) -> Self {
        Self(u64::from(id.partition().number()) << RANDOM_BITS | random >> (u64::BITS - RANDOM_BITS))
    }

    /// The code for spectators. It follows from the seed, so every match has one, and tells nothing of it.
    pub fn for_watching(id: MatchId, seed: &[u8; 32]) -> Self {
        let hash = Sha256::new_with_prefix("watch code").chain_update(seed).finalize();
        Self::new(id, u64::from_be_bytes(std::array::from_fn(|i| hash[i])))
    }

    /// Reads a code as people type it: in any letter case, with spaces or hyphens, and O for 0, I or L for 1.
    pub fn parse(typed: &str) -> Option<Self> {
        let digits = typed.chars().filter(|&c| !c.is_whitespace() && c != '-').map(|c| match c.to_ascii_uppercase() {
            'O' => Some(0),
            'I' | 'L' => Some(1),
            c => ALPHABET.iter().position(|&digit| char::from(digit) == c),
        });
        let digits = digits.take(LENGTH + 1).collect::<Option<Vec<_>>>()?;
        (digits.len() == LENGTH).then(|| Self(digits.iter().fold(0, |code, &digit| code << 5 | digit as u64)))
    }

    pub fn spell(self) -> String {
        let mut code: String =
            (0..LENGTH).rev().map(|i| char::from(ALPHABET[(self.0 >> (5 * i) & 31) as usize])).collect();
        for at in [8, 4] {
            code.insert(at, '-');
        }
        code
    }

    pub fn from_bytes(stored: &[u8]) -> Option<Self> {
        Some(Self(u64::from_be_bytes(stored.try_into().ok()?)))
    }

    pub fn to_bytes(self) -> [u8; 8] {
        self.0.to_be_bytes()
    }

    /// The number of its match's partition.
    pub fn partition(self) -> u8 {
        (self.0 >> RANDOM_BITS) as u8
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_code_is_read_as_people_type_it() {
        let code = InviteCode::parse("01AB-CXYZ-9977").unwrap();
        assert_eq!(code.spell(), "01AB-CXYZ-9977");
        for typed in [" 01abcxyz9977\n", "oiabc xyz9977", "OLABC-XYZ-9977"] {
            assert!(InviteCode::parse(typed) == Some(code), "{typed}");
        }
    }

    #[test]
    fn a_code_of_another_length_or_alphabet_is_no_code() {
        for typed in ["", "01AB-CXYZ-997", "01AB-CXYZ-99777", "01AB-CXYZ-997U", "01AB-CXYZ-997é"] {
            assert!(InviteCode::parse(typed).is_none(), "{typed}");
        }
    }
}
