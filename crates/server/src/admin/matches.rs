//! The admin API's calls on matches. Its changes are commands like any other.

use std::sync::Arc;

use parlor_engine::{Seat, SeatSet};
use parlor_proto::admin::v1 as pb;
use parlor_proto::admin::v1::arranged_seat::Holder;
use parlor_proto::v1::{BotLevel, ErrorReason, Match as Snapshot, MatchState};

use super::audit::{Action, Audit};
use super::keys::AdminKey;
use super::search::{Filter, Search};
use crate::base::paging::Page;
use crate::base::refusal::{Refusal, Result, known_value};
use crate::base::text;
use crate::games::Games;
use crate::lobby::{IdempotencyKeys, RequestId, table_spec};
use crate::matches::model::{Command, Joiner, Match, Occupant, TableSpec};
use crate::matches::views::{self, Detail};
use crate::matches::{Matches, joiner, match_id};
use crate::players::{self, Players};

const MAX_LABELS: usize = 32;

pub(crate) struct MatchAdmin {
    pub(super) games: Arc<Games>,
    pub(super) players: Arc<Players>,
    pub(super) matches: Arc<Matches>,
    pub(super) keys: Arc<IdempotencyKeys>,
    pub(super) search: Arc<Search>,
    pub(super) audit: Arc<Audit>,
}

impl MatchAdmin {
    pub async fn arrange(&self, key: &AdminKey, request: pb::ArrangeMatchRequest) -> Result<pb::ArrangeMatchResponse> {
        let request_id = RequestId::of_backend(&request.request_id)?;
        let table = match self.keys.find(request_id).await? {
            Some(table) => table,
            None => {
                let (spec, joiners) = self.plan(request).await?;
                let id = self.keys.new_match(request_id).await?;
                self.audit.record(key, Action::ArrangeMatch, id.0).await?;
                self.matches.commands.arrange(id, &spec, joiners).await?
            }
        };
        let shown = views::snapshot(&table, None, Detail::View).await?;
        Ok(pb::ArrangeMatchResponse { r#match: Some(views::with_labels(shown, &table)) })
    }

    /// Checks a request, and gives its table with the bots seated, and the people who are to sit down.
    async fn plan(&self, request: pb::ArrangeMatchRequest) -> Result<(TableSpec, Vec<(Seat, Joiner)>)> {
        text::check_map("labels", request.labels.iter(), MAX_LABELS)?;
        let (game, count) = (self.games.find(&request.game_id)?, request.seats.len());
        let has_person = request.seats.iter().any(|seat| matches!(seat.holder, Some(Holder::PlayerId(_))));
        if !has_person || count > SeatSet::CAPACITY.into() {
            return Err(Refusal::bad_field(
                "seats",
                "needs an entry for each seat of the game, at least one with a player_id",
            ));
        }
        let spec = table_spec(&game, count as u32, request.options, request.settings.unwrap_or_default()).await;
        let spec = spec.map_err(|refusal| Refusal {
            sentence: refusal.sentence.replace("seat_count", "the number of seats"),
            ..refusal.renaming("seat_count", "seats")
        })?;

        let (mut occupants, mut joiners) = (vec![Occupant::Empty; count], Vec::new());
        for (seat, wish) in (0..).map(Seat).zip(request.seats) {
            let taken = match wish.holder {
                Some(Holder::Bot(level)) => bot(&spec, level).map(|bot| occupants[seat.index()] = bot),
                Some(Holder::PlayerId(id)) => {
                    self.person(&spec, &id, &joiners).await.map(|one| joiners.push((seat, one)))
                }
                None => Err(Refusal::invalid("set its player_id or its bot")),
            };
            taken.map_err(|refusal| Refusal {
                sentence: format!("seats[{}]: {refusal}", seat.0),
                ..refusal.about("seats")
            })?;
        }
        Ok((spec.arranged(occupants, request.labels.into_iter().collect()), joiners))
    }

    async fn person(&self, spec: &TableSpec, typed_id: &str, others: &[(Seat, Joiner)]) -> Result<Joiner> {
        let profile = self.players.find(typed_id).await?;
        profile.refuse_if_banned()?;
        if let Some((seat, _)) = others.iter().find(|(_, other)| other.player == profile.id) {
            return Err(Refusal::invalid(format!("this player has seat {} already", seat.0)));
        }
        if spec.settings.rated && profile.guest {
            return Err(Refusal::new(
                ErrorReason::AccountRequired,
                "this player is a guest, and a rated table takes none",
            ));
        }
        joiner(&profile, &spec.rules, Vec::new())
    }

    pub async fn inspect(&self, key: &AdminKey, request: pb::InspectMatchRequest) -> Result<pb::InspectMatchResponse> {
        let table = self.load(&request.match_id).await?;
        if request.reveal {
            if table.is_running() {
                key.require_full("reveal a running match")?;
            }
            self.audit.record(key, Action::InspectMatch, table.id.0).await?;
        }
        self.matches.inspections.inspect(&table, request.reveal, &request.page_token).await
    }

    pub async fn search(&self, request: pb::SearchMatchesRequest) -> Result<pb::SearchMatchesResponse> {
        let given = |field: &str| !field.trim().is_empty();
        let filter = Filter {
            player: given(&request.player_id).then(|| players::parse_id(&request.player_id)).transpose()?,
            game: if given(&request.game_id) { Some(self.games.find_id(&request.game_id).await?) } else { None },
            state: Some(known_value("state", request.state)?).filter(|&state| state != MatchState::Unspecified),
        };
        let name = format!("search {:?} {:?} {}", filter.player.map(|id| id.0), filter.game, request.state);
        let (matches, next_page_token) =
            self.search.page(&filter, &Page::new(name, request.page_size, &request.page_token)?).await?;
        Ok(pb::SearchMatchesResponse { matches, next_page_token })
    }

    pub async fn end(&self, key: &AdminKey, request: pb::EndMatchRequest) -> Result<pb::EndMatchResponse> {
        let (table, command) = (self.load(&request.match_id).await?, Command::End(request.places));
        if self.matches.commands.would_change(&table, &command).await? {
            self.audit.record(key, Action::EndMatch, table.id.0).await?;
            self.matches.commands.run(table.id, &command).await?;
        }
        // Read afresh, for the changes to ratings.
        Ok(pb::EndMatchResponse { r#match: Some(summary(&*self.load(&request.match_id).await?)) })
    }

    async fn load(&self, typed_id: &str) -> Result<Arc<Match>> {
        self.matches.repository.load(match_id(typed_id)?).await
    }
}

fn bot(spec: &TableSpec, level: i32) -> Result<Occupant> {
    match known_value("bot", level)? {
        _ if spec.settings.rated => Err(Refusal::new(ErrorReason::RatedTable, "a rated table takes no bots")),
        BotLevel::Unspecified => Ok(Occupant::Bot(BotLevel::Medium)),
        level => Ok(Occupant::Bot(level)),
    }
}

fn summary(table: &Match) -> Snapshot {
    views::with_labels(views::summary(table, None), table)
}
