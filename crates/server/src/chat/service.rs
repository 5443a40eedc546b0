//! Who may say and read what, and getting each message to its audience.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use futures_util::future::try_join_all;
use parlor_proto::v1::{self as pb, ErrorReason};
use parlor_store::Store;

use super::inboxes::Inboxes;
use super::line::{Line, TRANSCRIPT};
use super::settings::Settings;
use super::stored::Message;
use super::transcripts::{PAGE, Transcripts};
use crate::base::clock::{self, Millis};
use crate::base::ids::{self, MatchId, PlayerId};
use crate::base::refusal::{Refusal, Result, skip_unreadable};
use crate::base::telemetry::background_error;
use crate::base::text::{self, Lines};
use crate::jobs::{Jobs, LEASE};
use crate::matches::model::Match;
use crate::matches::{Attachment, Lookup, Matches};
use crate::players::{Players, Profile};

const MAX_CHARS: usize = 500;
/// A match takes its chat with it. A transcript looks for itself this much later, in case that was missed.
const ORPHAN_CHECK_AFTER: Millis = 60 * 60_000;

pub(crate) struct Chat {
    pub transcripts: Arc<Transcripts>,
    pub inboxes: Arc<Inboxes>,
    players: Arc<Players>,
    matches: Arc<Matches>,
    on: bool,
}

impl Chat {
    pub fn new(
        store: &Arc<dyn Store>,
        transcripts: Arc<Transcripts>,
        players: &Arc<Players>,
        matches: &Arc<Matches>,
        settings: &Settings,
    ) -> Self {
        metrics::counter!("parlor_chat_messages_total").increment(0);
        let inboxes = Arc::new(Inboxes::new(store.clone()));
        Self { transcripts, inboxes, players: players.clone(), matches: matches.clone(), on: settings.chat.is_on() }
    }

    pub fn is_on(&self) -> bool {
        self.on
    }

    pub async fn send(&self, author: &Profile, request: &pb::SendChatRequest) -> Result<pb::ChatMessage> {
        let table = self.table_of(author, &request.match_id).await?;
        text::check_size("request_id", &request.request_id, text::MAX_REQUEST_ID)?;
        let text = text::prose("text", &request.text, MAX_CHARS, Lines::One)?;
        if text.is_empty() {
            return Err(Refusal::bad_field("text", "is empty; write something"));
        }
        let key = match request.request_id.as_bytes() {
            [] => rand::random(),
            given => ids::derive("chat request", &[author.id.as_bytes(), given]).as_u64_pair().1,
        };
        let audience = table.seated().map(|(_, player)| player.to_bytes()).collect();
        let message = Message { author: author.id.to_bytes(), text, time: clock::now(), audience };
        let (number, is_new) = self.transcripts.append(table.id, key, &message).await?;
        metrics::counter!("parlor_chat_messages_total").increment(is_new.into());
        // Before the answer, so that a reply cannot overtake it. If this fails, the transcript's job does it.
        self.deliver(&table).await.unwrap_or_else(|refusal| background_error("chat", refusal));

        let stored = if is_new { None } else { self.transcripts.lines(table.id, number - 1, 1).await?.pop() };
        Ok(stored.filter(|line| line.number == number).unwrap_or_else(|| Line::new(number, message)).shown(table.id))
    }

    pub async fn list(&self, reader: &Profile, request: &pb::ListChatRequest) -> Result<pb::ListChatResponse> {
        let table = self.table_of(reader, &request.match_id).await?;
        let (mut messages, mut after) = (Vec::new(), Some(request.after_number));
        while let Some(last) = after.filter(|_| messages.len() <= PAGE) {
            let page = self.transcripts.lines(table.id, last, PAGE).await?;
            after = page.get(PAGE - 1).map(|line| line.number);
            let wanted = page.iter().filter(|line| is_for(line, reader) && !line.is_erased(&table));
            messages.extend(wanted.map(|line| line.shown(table.id)));
        }
        let has_more = messages.len() > PAGE;
        messages.truncate(PAGE);
        Ok(pb::ListChatResponse { messages, has_more })
    }

    /// Some of the messages after number `after` and up to `last`, as far as they are for `reader`; and up to which
    /// number that goes.
    pub async fn news(
        &self,
        reader: &Profile,
        id: MatchId,
        after: u32,
        last: u32,
    ) -> Result<(Vec<pb::ChatMessage>, u32)> {
        const AT_ONCE: u32 = 16;
        let lines = self.transcripts.stored(id, after, AT_ONCE as usize).await?;
        let last = last.min(after.saturating_add(AT_ONCE));
        let wanted = lines.iter().filter(|line| line.number <= last && is_for(line, reader));
        Ok((wanted.map(|line| line.shown(id)).collect(), last))
    }

    async fn table_of(&self, caller: &Profile, typed_id: &str) -> Result<Arc<Match>> {
        if !self.on {
            return Err(Refusal::new(ErrorReason::ChatDisabled, "this server has no chat"));
        }
        let table =
            self.matches.access.find(&Lookup { caller: Some(caller.id), match_id: typed_id, invite_code: "" }).await?;
        if !table.seated().any(|(_, player)| player == caller.id) {
            return Err(Refusal::new(ErrorReason::NotSeated, "a table's chat is for those who hold a seat there"));
        }
        Ok(table)
    }

    /// Puts the messages that wait into their audience's inboxes.
    async fn deliver(&self, table: &Match) -> Result<()> {
        let transcript = self.transcripts.read(table.id).await?.value.unwrap_or_default();
        let lines = self.transcripts.stored(table.id, transcript.delivered, PAGE).await?;
        let (mut authors, mut numbers) = (BTreeSet::new(), BTreeMap::new());
        for Line { number, message, .. } in &lines {
            authors.extend(PlayerId::from_bytes(&message.author));
            for player in message.audience.iter().filter_map(|id| PlayerId::from_bytes(id)) {
                numbers.entry(player).or_insert((*number, *number)).1 = *number;
            }
        }
        try_join_all(authors.into_iter().map(|author| self.erase_if_deleted(table.id, author))).await?;
        let add =
            async |(player, (first, last))| skip_unreadable(self.inboxes.add(player, table.id, first..=last).await);
        try_join_all(numbers.into_iter().map(add)).await?;

        let done = lines.get(PAGE - 1).map_or(transcript.requests.len() as u32, |line| line.number);
        let idle_until = match &self.matches.repository.archive {
            Some(archive) if table.is_over() => clock::now() + archive.after.max(LEASE),
            _ => self.matches.repository.expiry(table).max(clock::now()) + ORPHAN_CHECK_AFTER,
        };
        self.transcripts.mark_delivered(table.id, done, idle_until).await
    }

    /// A deletion may have gone through this table while the message was on its way.
    async fn erase_if_deleted(&self, id: MatchId, author: PlayerId) -> Result<()> {
        let is_deleted = skip_unreadable(self.players.profile(author).await.map(|profile| profile.is_none()))?;
        if is_deleted { self.transcripts.forget(id, author).await } else { Ok(()) }
    }

    /// What is stored is looked after even where chat is off.
    pub fn register(self: &Arc<Self>, jobs: &mut Jobs) {
        jobs.on(TRANSCRIPT, "chat", self, |this, id| async move { this.attend(MatchId(id)).await });
        self.inboxes.register(jobs);
    }

    /// Delivers what waits, and has the chat follow its match: to the archive, or out of existence.
    async fn attend(&self, id: MatchId) -> Result<()> {
        if let Some(table) = self.matches.repository.find_stored(id).await? {
            return self.deliver(&table).await;
        }
        let Some(table) = self.matches.repository.find(id).await? else { return self.transcripts.delete(id).await };
        self.deliver(&table).await?;
        self.transcripts.archive(&table).await
    }
}

fn is_for(line: &Line, reader: &Profile) -> bool {
    let is_blocked = line.author().is_some_and(|author| reader.blocks(author));
    !is_blocked && line.message.audience.iter().any(|id| id == reader.id.as_bytes())
}
