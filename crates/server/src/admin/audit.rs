//! The audit log: a record for each thing that a key sets out to do, and an index of them, newest first.

use std::sync::Arc;

use bytes::Bytes;
use futures_util::future::try_join_all;
use parlor_proto::admin::v1 as pb;
use parlor_store::{Commit, Due, IndexEntry, Store};
use uuid::Uuid;

use super::keys::AdminKey;
use super::stored::AuditEntry;
use crate::base::clock::{self, Millis};
use crate::base::ids::Kind;
use crate::base::paging::Page;
use crate::base::records::Loaded;
use crate::base::refusal::{Result, skip_unreadable};
use crate::jobs::Jobs;

const ENTRY: Kind = Kind('l');
const INDEX: &str = "audit";
const KEEP_FOR: Millis = 90 * 24 * 60 * 60 * 1000;

/// What is audited. Each is stored under its name, which is that of its call.
#[derive(Clone, Copy, Debug)]
pub(super) enum Action {
    EnsurePlayer,
    IssueSession,
    EditPlayer,
    BanPlayer,
    UnbanPlayer,
    ExportPlayer,
    ErasePlayer,
    ArrangeMatch,
    InspectMatch,
    EndMatch,
    Redeliver,
    ResolveReport,
    Backup,
}

impl Action {
    /// Whether it works on a full store, so that its entry has to.
    fn is_urgent(self) -> bool {
        matches!(
            self,
            Self::BanPlayer
                | Self::UnbanPlayer
                | Self::ErasePlayer
                | Self::EndMatch
                | Self::Redeliver
                | Self::ResolveReport
                | Self::Backup
        )
    }
}

pub(crate) struct Audit(pub(super) Arc<dyn Store>);

impl Audit {
    /// Call it before the deed, which must not be done if this fails. A nil `target` is none.
    pub(super) async fn record(&self, key: &AdminKey, action: Action, target: Uuid) -> Result<()> {
        let (id, method) = (Uuid::new_v4(), format!("{action:?}"));
        let target = Bytes::copy_from_slice(target.as_bytes());
        let entry = AuditEntry { key_name: key.name.to_string(), method, target, time: clock::now_micros() };
        let commit = Commit {
            index: vec![index_entry(id, &entry)],
            due: Due::At(expiry(&entry)),
            cleanup: action.is_urgent(),
            ..Loaded::absent(ENTRY.key(id)).put(&entry)
        };
        // Nobody else knows the id, so even a conflict means that the entry is stored.
        Ok(self.0.commit(commit).await.map(drop)?)
    }

    pub async fn list(&self, request: &pb::ListAuditEntriesRequest) -> Result<pb::ListAuditEntriesResponse> {
        let page = Page::new(INDEX.into(), request.page_size, &request.page_token)?;
        let mut members = self.0.range_everywhere(&[INDEX.into()], &page.after, page.size + 1).await?;
        let next_page_token = page.cut(&mut members);
        let ids = members.iter().filter_map(|member| Uuid::from_slice(member.get(size_of::<u64>()..)?).ok());
        let found = try_join_all(ids.map(async |id| skip_unreadable(self.read(id).await.map(|found| found.value))));
        let entries = found.await?.into_iter().flatten().map(shown).collect();
        Ok(pb::ListAuditEntriesResponse { entries, next_page_token })
    }

    async fn read(&self, id: Uuid) -> Result<Loaded<AuditEntry>> {
        Loaded::read(&*self.0, ENTRY.key(id)).await
    }

    pub(super) fn register(self: &Arc<Self>, jobs: &mut Jobs) {
        jobs.on(ENTRY, "audit", self, |this, id| async move { this.expire(id, clock::now()).await });
    }

    async fn expire(&self, id: Uuid, now: Millis) -> Result<()> {
        let loaded = self.read(id).await?;
        let commit = match &loaded.value {
            Some(entry) if expiry(entry) > now => {
                Commit { due: Due::At(expiry(entry)), cleanup: true, ..loaded.put(entry) }
            }
            entry => Commit { unindex: entry.iter().map(|entry| index_entry(id, entry)).collect(), ..loaded.delete() },
        };
        Ok(self.0.commit(commit).await.map(drop)?)
    }
}

fn expiry(entry: &AuditEntry) -> Millis {
    entry.time / 1000 + KEEP_FOR
}

/// Part of the stored format.
fn index_entry(id: Uuid, entry: &AuditEntry) -> IndexEntry {
    IndexEntry { index: INDEX.into(), member: [&(!entry.time).to_be_bytes()[..], id.as_bytes()].concat().into() }
}

fn shown(AuditEntry { key_name, method, target, time }: AuditEntry) -> pb::AuditEntry {
    let target = Uuid::from_slice(&target).ok().filter(|id| !id.is_nil()).map(|id| id.to_string()).unwrap_or_default();
    pb::AuditEntry { key_name, method, target, time: Some(clock::timestamp(time / 1000)) }
}

#[cfg(test)]
mod tests {
    use parlor_store::Config;

    use super::*;

    #[tokio::test]
    async fn an_entry_is_kept_for_ninety_days_and_then_leaves_nothing() {
        let folder = tempfile::tempdir().unwrap();
        let audit = Audit(parlor_store::open(Config::Embedded { dir: folder.path().into() }).await.unwrap());
        let key = AdminKey { name: "backend".into(), staff: false, number: 0 };
        audit.record(&key, Action::BanPlayer, Uuid::nil()).await.unwrap();
        let (now, day) = (clock::now(), KEEP_FOR / 90);
        assert_eq!(audit.0.claim_due(now + 89 * day, 0, 9).await.unwrap(), []);
        let due = audit.0.claim_due(now + 90 * day, 0, 9).await.unwrap();
        let (_, id) = Kind::of(&due[0].key).unwrap();
        for (days, left) in [(89, 1), (90, 0)] {
            audit.expire(id, now + days * day).await.unwrap();
            assert_eq!(audit.0.count_everywhere(INDEX).await.unwrap(), left);
            assert_eq!(audit.read(id).await.unwrap().value.is_some(), left == 1);
        }
    }
}
