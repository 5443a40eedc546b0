//! Page sizes and page tokens.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use bytes::Bytes;
use parlor_proto::v1::ErrorReason;

use crate::base::ids;
use crate::base::refusal::{Refusal, Result};

const DEFAULT_SIZE: usize = 20;
const MAX_SIZE: usize = 100;
const CHECK_BYTES: usize = 16;

/// Where a page of a listing begins, and how long it is.
///
/// A token is a cursor and a checksum that binds it to its listing, so an altered or misplaced one is refused. It
/// needs no key: a cursor grants nothing, as each item on a page is checked against the caller anyway.
pub(crate) struct Page {
    listing: String,
    pub size: usize,
    /// The cursor of the last item of the page before; empty for the first page.
    pub after: Vec<u8>,
}

impl Page {
    /// `listing` names what is listed, with its filters.
    pub fn new(listing: String, size: i32, token: &str) -> Result<Self> {
        let size = match usize::try_from(size) {
            Err(_) => return Err(Refusal::bad_field("page_size", "is negative; send 0 for the default, or up to 100")),
            Ok(0) => DEFAULT_SIZE,
            Ok(size) => size.min(MAX_SIZE),
        };
        let mut page = Self { listing, size, after: Vec::new() };
        if !token.is_empty() {
            page.after = URL_SAFE_NO_PAD.decode(token).unwrap_or_default();
            page.after.truncate(page.after.len().saturating_sub(CHECK_BYTES));
            if page.token(&page.after) != token {
                let sentence = "page_token is not one that this listing gave out; leave it empty to start again";
                return Err(Refusal::new(ErrorReason::BadPageToken, sentence));
            }
        }
        Ok(page)
    }

    /// Cuts cursors down to this page, and gives the next one's token. It is empty unless there were more.
    pub fn cut(&self, cursors: &mut Vec<Bytes>) -> String {
        let more = cursors.len() > self.size;
        cursors.truncate(self.size);
        cursors.last().filter(|_| more).map(|last| self.token(last)).unwrap_or_default()
    }

    /// The token of the page that follows the item at `cursor`.
    pub fn token(&self, cursor: &[u8]) -> String {
        let check = ids::derive("page", &[self.listing.as_bytes(), cursor]);
        URL_SAFE_NO_PAD.encode([cursor, check.as_bytes()].concat())
    }
}
