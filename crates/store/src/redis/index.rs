//! Indexes on Redis: sorted sets whose members all have one score, and so sort by their bytes.

use std::collections::BTreeSet;

use bytes::Bytes;
use futures_util::future::try_join_all;
use redis::{Value, cmd};

use super::{Redis, byte_strings};
use crate::{Partition, Result};

impl Redis {
    pub(super) async fn members(
        &self,
        partition: Partition,
        index: &str,
        after: &[u8],
        limit: usize,
    ) -> Result<Vec<Bytes>> {
        let start = if after.is_empty() { b"-".to_vec() } else { [b"(", after].concat() };
        let (key, limit) = (self.context.keys.index(partition, index), i64::try_from(limit).unwrap_or(i64::MAX));
        let range = || cmd("ZRANGE").arg(&key).arg(&start).arg(&["+", "BYLEX", "LIMIT", "0"]).arg(limit).take();
        Ok(byte_strings(self.query(partition, index, range).await?))
    }

    /// Counts the members up to `last`, or all.
    pub(super) async fn count(&self, index: &str, last: Option<&[u8]>) -> Result<u64> {
        let size = |partition| {
            let key = self.context.keys.index(partition, index);
            self.query(partition, index, move || match last {
                Some(last) => {
                    cmd("EVAL").arg(include_str!("scripts/count_up_to.lua")).arg(1).arg(&key).arg(last).take()
                }
                None => cmd("ZCARD").arg(&key).take(),
            })
        };
        let sizes = try_join_all(Partition::all().map(size)).await?;
        Ok(sizes.into_iter().map(|size| if let Value::Int(size) = size { size.unsigned_abs() } else { 0 }).sum())
    }

    /// Reads a few members of every set, and then the rest only of those that may still have some for the page.
    /// A page's members are spread evenly, so that is seldom any.
    pub(super) async fn merge(&self, indexes: &[String], after: &[u8], limit: usize) -> Result<Vec<Bytes>> {
        let sets: Vec<_> = Partition::all().flat_map(|p| indexes.iter().map(move |index| (p, index))).collect();
        let few = (limit / 32 + 2).min(limit);
        let heads =
            try_join_all(sets.iter().map(|(partition, index)| self.members(*partition, index, after, few))).await?;
        let mut page: BTreeSet<Bytes> = heads.iter().flatten().cloned().collect();

        let end = limit.checked_sub(1).and_then(|last| page.iter().nth(last)).cloned();
        let rests = sets.iter().zip(&heads).filter_map(|((partition, index), head)| {
            let last = head.last().filter(|last| head.len() == few && end.as_ref().is_none_or(|end| *last < end))?;
            Some(self.members(*partition, index, last, limit - few))
        });
        let rests: Vec<_> = rests.collect();
        page.extend(try_join_all(rests).await?.into_iter().flatten());
        Ok(page.into_iter().take(limit).collect())
    }
}
