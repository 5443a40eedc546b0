//! A commit on Redis: the arguments of `commit.lua`, and the news for this process's listeners.

use std::collections::BTreeMap;

use bytes::Bytes;
use redis::{Cmd, Value, cmd};

use super::Redis;
use super::connection::explain;
use super::keys::Keys;
use super::request::Request;
use super::scripts::{CLEANUP, COMMIT};
use super::session::Session;
use crate::listeners::Listeners;
use crate::{Change, Commit, Due, Key, Outcome, Result, Signal, layout};

impl Redis {
    pub(super) async fn apply(&self, commit: &Commit) -> Result<Outcome> {
        let (key, keys) = (&commit.key, &self.context.keys);
        let mut guard = NotifyOnDrop(commit.notify.then_some((&*self.context.listeners, key)));
        let request = Request::new(key.partition, &key.name, |session: &Session| command(keys, commit, &session.id));
        let reply = request.run(&self.routes).await;
        if let Due::At(time) = commit.due {
            self.agenda.note(key.partition, time);
        }
        let reply = reply?;
        let outcome = if matches!(reply.value, Value::Int(1)) { Outcome::Committed } else { Outcome::Conflict };
        if commit.notify && outcome == Outcome::Committed {
            self.context.listeners.notify(key, Signal::Committed(entries(commit)));
            if reply.moving {
                Box::pin(self.wake_subscribers(key)).await;
            }
        }
        guard.0 = None;
        Ok(outcome)
    }

    /// While a slot moves, its subscribers stay with the old node. If this fails, they catch up when the move ends.
    async fn wake_subscribers(&self, key: &Key) {
        if let Ok(session) = self.routes.session(key.partition)
            && let Err(error) = session.send(cmd("SPUBLISH").arg(self.context.keys.channel(key)).arg(""), false).await
        {
            self.context.subscribing.failed(explain(&session.address, &error));
        }
    }
}

/// Redis does not echo a commit to its sender. So if the call fails or is dropped, this has the listeners read
/// again: on the same connection their read follows the commit, and a new session tells them once more.
struct NotifyOnDrop<'a>(Option<(&'a Listeners, &'a Key)>);

impl Drop for NotifyOnDrop<'_> {
    fn drop(&mut self) {
        if let Some((listeners, key)) = self.0 {
            listeners.notify(key, Signal::Missed);
        }
    }
}

fn entries(commit: &Commit) -> &[Bytes] {
    match commit.change {
        Change::Put { .. } => &commit.append,
        Change::Delete => &[],
    }
}

/// What to do to one sorted set.
#[derive(Default)]
struct Edit<'a> {
    add: Vec<(u64, &'a [u8])>,
    remove: Vec<&'a [u8]>,
}

fn edits<'a>(keys: &Keys, commit: &'a Commit) -> BTreeMap<String, Edit<'a>> {
    let (partition, name) = (commit.key.partition, commit.key.name.as_bytes());
    let mut edits = BTreeMap::<String, Edit<'_>>::new();
    match (&commit.change, commit.due) {
        (Change::Delete, _) | (_, Due::Never) => edits.entry(keys.due(partition)).or_default().remove.push(name),
        (_, Due::At(time)) => edits.entry(keys.due(partition)).or_default().add.push((time, name)),
        (_, Due::Keep) => {}
    }
    for entry in &commit.index {
        edits.entry(keys.index(partition, &entry.index)).or_default().add.push((0, &entry.member));
    }
    // The script removes last, so it must not be given what is also added.
    for entry in commit.unindex.iter().filter(|entry| !commit.index.contains(entry)) {
        edits.entry(keys.index(partition, &entry.index)).or_default().remove.push(&entry.member);
    }
    edits
}

fn command(keys: &Keys, commit: &Commit, session: &str) -> Cmd {
    let record = match &commit.change {
        Change::Put { version, value } => Some(layout::pack(*version, value)),
        Change::Delete => None,
    };
    let (edits, entries) = (edits(keys, commit), entries(commit));
    let script = if commit.cleanup || record.is_none() { &CLEANUP } else { &COMMIT };
    let bytes = 232 + record.as_ref().map_or(0, Vec::len) + entries.iter().map(Bytes::len).sum::<usize>();
    let mut command = script.call(1 + edits.len(), bytes);
    command.arg(keys.record(&commit.key));
    for key in edits.keys() {
        command.arg(key);
    }
    command.arg(commit.expected.map(layout::version_bytes).as_ref().map_or(&[][..], |version| version));
    command.arg(if commit.notify { keys.channel(&commit.key) } else { String::new() }).arg(session);
    command.arg(keys.journal(commit.key.partition));
    command.arg(entries.len() + usize::from(record.is_some()));
    for entry in entries {
        command.arg(&entry[..]);
    }
    command.arg(record);
    for Edit { add, remove } in edits.values() {
        command.arg(add.len()).arg(add).arg(remove.len()).arg(remove);
    }
    command
}
