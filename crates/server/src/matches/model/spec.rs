//! What a new table is to be like: a caller's wishes, checked and with the defaults filled in.

use std::ops::RangeInclusive;
use std::time::Duration;

use bytes::Bytes;
use parlor_proto::v1 as pb;

use super::event::EventId;
use super::invite_code::InviteCode;
use super::seat::{Occupant, SeatState};
use super::state::{Labels, Match, Origin, Outbox, Phase};
use crate::base::clock::Millis;
use crate::base::ids::{MatchId, PlayerId};
use crate::base::refusal::{Refusal, Result, known_value};
use crate::games::GameVersion;

const DEFAULT_TURN: Duration = Duration::from_secs(5 * 60);
const CLOCK_TIMES: RangeInclusive<Duration> = Duration::from_secs(1)..=Duration::from_secs(14 * 24 * 3600);

/// A table that could be opened.
pub(crate) struct TableSpec {
    pub rules: GameVersion,
    pub seats: Vec<Occupant>,
    pub options: pb::GameOptions,
    pub settings: pb::TableSettings,
    origin: Origin,
    labels: Labels,
}

impl TableSpec {
    pub fn new(
        rules: GameVersion,
        seat_count: u32,
        options: Option<&pb::GameOptions>,
        settings: pb::TableSettings,
    ) -> Result<Self> {
        let (least, most) = rules.ask(None, |rules| Ok(rules.description()?.seats.clone().into_inner()))?;
        let seats = match u8::try_from(seat_count) {
            Ok(0) if settings.rated => least.max(2).min(most),
            Ok(0) => least,
            Ok(seats) if (least..=most).contains(&seats) => seats,
            _ => {
                let allowed = if least == most { least.to_string() } else { format!("{least} to {most}") };
                return Err(Refusal::bad_field(
                    "seat_count",
                    format!("is {seat_count}, but {} takes {allowed}", rules.id()),
                ));
            }
        };
        if settings.rated && seats == 1 {
            return Err(Refusal::invalid("a rated table needs at least 2 seats; leave rated unset to play alone")
                .about("settings.rated"));
        }
        let options =
            rules.ask(None, |rules| rules.options(options, seats)).map_err(|refusal| match refusal.reason {
                pb::ErrorReason::InvalidField => refusal.about("options"),
                _ => refusal,
            })?;
        let seats = vec![Occupant::Empty; seats.into()];
        Ok(Self { rules, seats, options, settings: fill_in(settings)?, origin: Origin::Created, labels: Labels::new() })
    }

    /// The same table, for the quick-match queue.
    pub fn quick(self) -> Self {
        Self { origin: Origin::Quick, ..self }
    }

    /// The same table, as the backend arranges it: with its bots seated, and its labels.
    pub fn arranged(self, seats: Vec<Occupant>, labels: Labels) -> Self {
        Self { seats, labels, ..self }
    }

    /// The same table, with everyone from `old` one seat further on. A bot sits down again, and a person's seat is kept for
    /// them. A seat that ended open, or whose player is deleted, is open. That of a player who is to be `kept_apart` from the
    /// caller looks the same as any kept one, but is kept for nobody.
    pub fn rematch_of(self, old: &Match, kept_apart: &[PlayerId]) -> Self {
        let again = |state: &SeatState| match (state.occupant, old.person(state.occupant)) {
            (Occupant::Bot(level), _) => Occupant::Bot(level),
            (_, Some(person)) if kept_apart.contains(&person.player) => Occupant::Reserved(None),
            (_, Some(person)) if person.name.is_some() => Occupant::Reserved(Some(person.player)),
            _ => Occupant::Empty,
        };
        let mut seats: Vec<_> = old.seats.iter().map(again).collect();
        seats.rotate_right(1);
        Self { seats, origin: Origin::RematchOf(old.id), ..self }
    }

    /// The table before anyone has sat down. It is stored along with its first player.
    pub fn build(&self, id: MatchId, now: Millis, seed: [u8; 32], invite_code: InviteCode) -> Match {
        Match {
            id,
            rules: self.rules.clone(),
            game_base: Bytes::new(),
            options: self.options.clone(),
            settings: self.settings,
            origin: self.origin,
            phase: Phase::Waiting { merging_into: None },
            head: EventId::default(),
            created: now,
            active: now,
            expired: false,
            seed,
            draws: 0,
            invite_code,
            seats: self.seats.iter().copied().map(SeatState::new).collect(),
            participants: Vec::new(),
            invited: Vec::new(),
            removed: Vec::new(),
            draw_offers: None,
            outbox: Outbox { link_rematch: matches!(self.origin, Origin::RematchOf(_)), ..Outbox::default() },
            bot_lease: None,
            labels: self.labels.clone(),
            rating_changes: Vec::new(),
        }
    }
}

fn fill_in(mut settings: pb::TableSettings) -> Result<pb::TableSettings> {
    let access = match known_value("settings.access", settings.access)? {
        pb::Access::Unspecified => pb::Access::Everyone,
        access => access,
    };
    settings.set_access(access);

    fill_in_clocks(&mut settings)?;

    let forfeits = settings.rated || settings.time_bank.is_some();
    let on_timeout = match (known_value("settings.on_timeout", settings.on_timeout)?, forfeits) {
        (pb::OnTimeout::StandIn, true) => {
            let table = if settings.rated { "a rated table" } else { "a table with a time_bank" };
            return Err(Refusal::invalid(format!("{table} takes no stand-ins; leave settings.on_timeout unset"))
                .about("settings.on_timeout"));
        }
        (pb::OnTimeout::Unspecified, true) => pb::OnTimeout::Forfeit,
        (pb::OnTimeout::Unspecified, false) => pb::OnTimeout::StandIn,
        (chosen, _) => chosen,
    };
    settings.set_on_timeout(on_timeout);

    if let Some((min, max)) = settings.min_rating.zip(settings.max_rating).filter(|(min, max)| min > max) {
        return Err(Refusal::bad_field("settings.min_rating", format!("{min} is above max_rating {max}; swap them")));
    }
    Ok(settings)
}

fn fill_in_clocks(settings: &mut pb::TableSettings) -> Result<()> {
    let bank = time("time_bank", settings.time_bank, &CLOCK_TIMES, "from 1 second to 14 days, or zero for no bank")?;
    let increment = time("increment", settings.increment, &(Duration::ZERO..=*CLOCK_TIMES.end()), "up to 14 days")?;
    let turn = match settings.turn_timeout {
        None if bank.is_zero() => DEFAULT_TURN,
        given => time("turn_timeout", given, &CLOCK_TIMES, "from 1 second to 14 days, or zero for no clock")?,
    };
    if bank.is_zero() && !increment.is_zero() {
        return Err(Refusal::bad_field("settings.increment", "is added to a bank, so set settings.time_bank too"));
    }
    let unless_zero = |time: Duration| time.try_into().ok().filter(|_| !time.is_zero());
    (settings.time_bank, settings.increment) = (unless_zero(bank), unless_zero(increment));
    settings.turn_timeout = turn.try_into().ok();
    Ok(())
}

/// Unset counts as zero, which is always allowed.
fn time(
    field: &str,
    given: Option<prost_types::Duration>,
    allowed: &RangeInclusive<Duration>,
    rule: &str,
) -> Result<Duration> {
    let given = given.unwrap_or_default();
    let nanos = u32::try_from(given.nanos).ok().filter(|&nanos| nanos < 1_000_000_000);
    let time = given.seconds.try_into().ok().zip(nanos).map(|(seconds, nanos)| Duration::new(seconds, nanos));
    let time = time.filter(|time| time.is_zero() || allowed.contains(time));
    time.ok_or_else(|| Refusal::bad_field(&format!("settings.{field}"), format!("must be {rule}")))
}

/// Whether filled-in settings have the clock of a table that asks for none in particular.
pub(crate) fn has_default_clock(settings: &pb::TableSettings) -> bool {
    settings.time_bank.is_none() && settings.turn_timeout == DEFAULT_TURN.try_into().ok()
}
