//! Merges sorted lists of cursors as they are needed. A page takes only the first few of some hundreds.

use bytes::Bytes;

pub(super) struct Candidates<'a> {
    lists: Vec<&'a [Bytes]>,
}

impl<'a> Candidates<'a> {
    /// Those after `after`, and up to `horizon` if there is one.
    pub fn new(lists: impl Iterator<Item = &'a [Bytes]>, after: &Bytes, horizon: Option<&Bytes>) -> Self {
        let within = |list: &'a [Bytes]| {
            let list = &list[list.partition_point(|cursor| cursor <= after)..];
            &list[..horizon.map_or(list.len(), |horizon| list.partition_point(|cursor| cursor <= horizon))]
        };
        Self { lists: lists.map(within).filter(|list| !list.is_empty()).collect() }
    }

    pub fn is_empty(&self) -> bool {
        self.lists.is_empty()
    }
}

/// In order, and each once.
impl<'a> Iterator for Candidates<'a> {
    type Item = &'a Bytes;

    fn next(&mut self) -> Option<&'a Bytes> {
        let first = self.lists.iter().map(|&list| &list[0]).min()?;
        self.lists.retain_mut(|list| {
            *list = &list[usize::from(list[0] == first)..];
            !list.is_empty()
        });
        Some(first)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lists_are_merged_without_repeats_between_the_two_bounds() {
        let lists = ["adf", "", "bcdg", "h"].map(|list| list.bytes().map(|byte| vec![byte].into()).collect::<Vec<_>>());
        let merged = |after: &'static str, horizon: Option<Bytes>| {
            let candidates = Candidates::new(lists.iter().map(Vec::as_slice), &after.into(), horizon.as_ref());
            candidates.map(|cursor| char::from(cursor[0])).collect::<String>()
        };
        assert_eq!([merged("", None), merged("b", Some("f".into())), merged("h", None)], ["abcdfgh", "cdf", ""]);
    }
}
