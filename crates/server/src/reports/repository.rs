//! The records of reports, and the indexes that find them. Their names and members are part of the stored format.

use std::collections::BTreeSet;
use std::sync::Arc;

use bytes::Bytes;
use futures_util::future::try_join_all;
use parlor_store::{Change, Commit, Due, IndexEntry, Store};
use uuid::Uuid;

use super::stored::Report;
use crate::base::clock::{self, Millis};
use crate::base::ids::{Kind, PlayerId};
use crate::base::records::{self, Loaded};
use crate::base::refusal::{Result, skip_unreadable};
use crate::jobs::LEASE;
use crate::players::{DeletionListener, Subject};

pub(super) const REPORT: Kind = Kind('e');
/// Every report is in one of these two, newest first.
pub(super) const OPEN: &str = "reports-open";
pub(super) const RESOLVED: &str = "reports-resolved";

const KEEP_FOR: Millis = 90 * 24 * 60 * 60 * 1000;
const ERASED_AT_ONCE: usize = 32;

/// How a report holds a player's words.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Part {
    Reporter,
    Quoted,
}

impl Part {
    /// In the player's partition, with the reports' ids as members.
    fn index(self, player: PlayerId) -> String {
        format!("{}:{player}", if self == Self::Reporter { "reported-by" } else { "quoted" })
    }
}

impl Report {
    pub(super) fn expiry(&self) -> Millis {
        self.time.max(self.resolve_time).saturating_add(KEEP_FOR)
    }

    pub(super) fn parts(&self) -> BTreeSet<(PlayerId, Part)> {
        let quoted = self.chat.iter().filter_map(|message| Some((PlayerId::parse(&message.player_id)?, Part::Quoted)));
        quoted.chain(PlayerId::from_bytes(&self.reporter).map(|reporter| (reporter, Part::Reporter))).collect()
    }

    fn entry(&self, id: Uuid) -> IndexEntry {
        let index = if self.resolve_time == 0 { OPEN } else { RESOLVED }.into();
        IndexEntry { index, member: [&(!self.time).to_be_bytes()[..], id.as_bytes()].concat().into() }
    }
}

/// The report that a member of [`OPEN`] or [`RESOLVED`] stands for.
pub(super) fn listed_id(member: &[u8]) -> Option<Uuid> {
    Uuid::from_slice(member.get(size_of::<Millis>()..)?).ok()
}

pub(crate) struct Repository(pub Arc<dyn Store>);

impl Repository {
    pub(super) async fn find(&self, id: Uuid) -> Result<Option<Report>> {
        Ok(Loaded::read(&*self.0, REPORT.key(id)).await?.value)
    }

    /// Stores a new report, unless it is stored. True if it was not.
    pub(super) async fn insert(&self, id: Uuid, report: &Report) -> Result<bool> {
        records::update(&*self.0, &REPORT.key(id), |loaded: &mut Loaded<Report>| {
            let commit =
                Commit { index: vec![report.entry(id)], due: Due::At(clock::now() + LEASE), ..loaded.put(report) };
            Ok((loaded.value.is_none().then_some(commit), loaded.value.is_none()))
        })
        .await
    }

    /// Changes a report, if it is there, and gives it. No change may make it much larger, as a full store takes it too.
    pub(super) async fn change(&self, id: Uuid, change: impl Fn(&mut Report)) -> Result<Option<Report>> {
        records::update(&*self.0, &REPORT.key(id), |loaded: &mut Loaded<Report>| {
            let Some(mut report) = loaded.value.take() else { return Ok((None, None)) };
            let before = report.entry(id);
            change(&mut report);
            let (unindex, index) =
                if report.entry(id) == before { (vec![], vec![]) } else { (vec![before], vec![report.entry(id)]) };
            let due = if report.filed { Due::At(report.expiry()) } else { Due::Keep };
            Ok((Some(Commit { unindex, index, due, cleanup: true, ..loaded.put(&report) }), Some(report)))
        })
        .await
    }

    /// Deletes a report whose time is up, and otherwise sets its due time afresh.
    pub(super) async fn expire(&self, id: Uuid, now: Millis) -> Result<()> {
        let loaded = Loaded::<Report>::read(&*self.0, REPORT.key(id)).await?;
        if loaded.value.as_ref().is_some_and(|report| report.expiry() > now) {
            return self.change(id, |_| ()).await.map(drop);
        }
        let parts = loaded.value.as_ref().map(Report::parts).unwrap_or_default();
        try_join_all(parts.into_iter().map(|(player, part)| self.link(player, part, id, false))).await?;
        let unindex = loaded.value.iter().map(|report| report.entry(id)).collect();
        Ok(self.0.commit(Commit { unindex, ..loaded.delete() }).await.map(drop)?)
    }

    /// Enters a report in a player's index, or takes it out. The commit names a record that never exists.
    pub(super) async fn link(&self, player: PlayerId, part: Part, id: Uuid, linked: bool) -> Result<()> {
        let mut commit = Commit::new(REPORT.key(player.0), None, Change::Delete);
        let entry = IndexEntry { index: part.index(player), member: Bytes::copy_from_slice(id.as_bytes()) };
        if linked { &mut commit.index } else { &mut commit.unindex }.push(entry);
        Ok(self.0.commit(commit).await.map(drop)?)
    }

    /// The reports in which a player has this part, after the id `after`.
    pub(super) async fn of(&self, player: PlayerId, part: Part, after: &[u8], limit: usize) -> Result<Vec<Uuid>> {
        let members = self.0.range(player.partition(), &part.index(player), after, limit).await?;
        Ok(members.iter().filter_map(|member| Uuid::from_slice(member).ok()).collect())
    }

    /// Takes a deleted player's words out of a report.
    pub(super) async fn erase(&self, id: Uuid, player: PlayerId, part: Part) -> Result<()> {
        let author = player.to_string();
        let erasing = self.change(id, |report| match part {
            Part::Reporter => report.text.clear(),
            Part::Quoted => report.chat.retain(|message| message.player_id != author),
        });
        erasing.await?;
        self.link(player, part, id, false).await
    }
}

#[async_trait::async_trait]
impl DeletionListener for Repository {
    async fn deleted(&self, player: PlayerId, _: Option<&Subject>, _: Millis) -> Result<()> {
        for part in [Part::Reporter, Part::Quoted] {
            let mut ids = self.of(player, part, &[], ERASED_AT_ONCE).await?;
            while let Some(&last) = ids.last() {
                try_join_all(ids.iter().map(|&id| async move { skip_unreadable(self.erase(id, player, part).await) }))
                    .await?;
                ids = self.of(player, part, last.as_bytes(), ERASED_AT_ONCE).await?;
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use parlor_store::Config;

    use super::*;

    #[tokio::test]
    async fn a_report_is_kept_for_ninety_days_after_it_is_resolved_and_then_leaves_nothing() {
        let folder = tempfile::tempdir().unwrap();
        let reports = Repository(parlor_store::open(Config::Embedded { dir: folder.path().into() }).await.unwrap());
        let (id, reporter, now) = (Uuid::new_v4(), PlayerId::random(), clock::now());
        reports
            .insert(id, &Report { reporter: reporter.to_bytes(), time: now, filed: true, ..Report::default() })
            .await
            .unwrap();
        reports.link(reporter, Part::Reporter, id, true).await.unwrap();
        reports.change(id, |report| report.resolve_time = now + 1).await.unwrap();
        for (time, left) in [(now + KEEP_FOR, 1), (now + KEEP_FOR + 1, 0)] {
            reports.expire(id, time).await.unwrap();
            assert_eq!(
                [reports.0.count_everywhere(OPEN).await.unwrap(), reports.0.count_everywhere(RESOLVED).await.unwrap()],
                [0, left]
            );
            assert_eq!(reports.of(reporter, Part::Reporter, &[], 9).await.unwrap().len() as u64, left);
            assert_eq!(reports.find(id).await.unwrap().is_some(), left == 1);
        }
    }
}
