//! One match at the keyboard: tells what happens, draws the board when it is the player's turn, and asks for moves.

use std::time::Duration;

use anyhow::Result;
use parlor_client::{Client, Code, JsonMessage, LiveMatch, Update};
use parlor_proto::v1::event::Kind;
use parlor_proto::v1::{BotLevel, ChatMessage, DrawChange, GameView, Match, MatchState, Move, Moved};
use tokio::time::{Instant, timeout_at};

use super::chat::{self, Chat};
use super::entry::{Answer, Dialogue, Entry};
use super::keyboard::Keyboard;
use super::menu::Menu;
use crate::board::{self, Scene};
use crate::json::Json;
use crate::terminal::{plain, say, show};

const COMMANDS: &str = "  any      makes a random move among those that fit your answers so far
  back     forgets those answers
  board    draws the board again
  json     prints the whole view as JSON
  start    starts a waiting table without its empty seats
  say ...  says the rest of the line to the others
  draw     offers a draw, or agrees to one
  decline  refuses a draw, or takes your offer back
  resign   gives the match up
  quit     leaves; with others at the table, a bot plays on for you";

/// How long the question waits for bots that move in the same step, so that it is not asked again after each.
const WAIT_FOR_BOTS: Duration = Duration::from_millis(300);

pub struct Sitting<'a> {
    client: &'a Client,
    live: LiveMatch,
    keyboard: &'a mut Keyboard,
    /// Set while the player is to move.
    entry: Option<Box<dyn Dialogue>>,
    /// The game takes moves that it does not list.
    partial: bool,
    last: Option<Moved>,
    /// The board as last drawn.
    drawn: String,
    /// The cursor stands after a question.
    asking: bool,
    /// Positions before this sequence, which the stream may yet bring, are no longer the player's to play.
    out_at: u32,
}

impl<'a> Sitting<'a> {
    pub fn new(client: &'a Client, live: LiveMatch, keyboard: &'a mut Keyboard, partial: bool) -> Self {
        Self {
            client,
            live,
            keyboard,
            entry: None,
            partial,
            last: None,
            drawn: String::new(),
            asking: false,
            out_at: 0,
        }
    }

    /// True if the match came to its end, and false if the player left first.
    pub async fn play(mut self, mut chat: Chat) -> Result<bool> {
        loop {
            tokio::select! {
                biased;
                update = self.live.next() => {
                    let Some(update) = update? else { break };
                    self.take_update(&update)?;
                    self.wait_for_bots().await?;
                }
                messages = chat.next() => {
                    if !self.take_chat(&messages)? {
                        continue;
                    }
                }
                line = self.keyboard.line(), if self.keyboard.is_person || self.entry.is_some() => {
                    self.asking = false;
                    let Some(line) = line.filter(|line| !["quit", "exit", "q"].contains(&&*self.command(line))) else {
                        return Ok(false);
                    };
                    self.take_line(&line).await?;
                }
            }
            self.ask()?;
        }
        self.draw()?;
        say(board::result(self.live.current())).map(|()| true)
    }

    async fn wait_for_bots(&mut self) -> Result<()> {
        let until = Instant::now() + WAIT_FOR_BOTS;
        while self.keyboard.is_person && !self.live.legal_moves().is_empty() && a_bot_is_to_move(self.live.current()) {
            let Ok(update) = timeout_at(until, self.live.next()).await else { break };
            let Some(update) = update? else { break };
            self.take_update(&update)?;
        }
        Ok(())
    }

    /// The line in lower case, or nothing if it is a move.
    fn command(&self, line: &str) -> String {
        if self.entry.as_ref().is_some_and(|entry| entry.claims(line)) { String::new() } else { line.to_lowercase() }
    }

    /// False if there was nothing to print.
    fn take_chat(&mut self, messages: &[ChatMessage]) -> Result<bool> {
        let lines: Vec<_> = messages.iter().filter_map(|message| chat::line(self.live.current(), message)).collect();
        if !lines.is_empty() && std::mem::take(&mut self.asking) {
            say("")?;
        }
        lines.iter().try_for_each(say).map(|()| !lines.is_empty())
    }

    fn take_update(&mut self, update: &Update) -> Result<()> {
        if std::mem::take(&mut self.asking) {
            say("")?;
        }
        let table = self.live.current();
        let Update::Event(event) = update else {
            (self.entry, self.last) = (None, None);
            return match table.your_seat {
                Some(seat) if table.state() == MatchState::Waiting => {
                    say(format_args!("You are {}. Waiting for the other players.", board::name(table, seat)))
                }
                Some(seat) => say(format_args!("You are {}.", board::name(table, seat))),
                None => Ok(()),
            };
        };
        match &event.kind {
            Some(Kind::Moved(moved)) => {
                // In a simultaneous step, the other seat's move leaves this player's answers standing.
                self.entry.take_if(|_| Some(moved.seat) == table.your_seat);
                self.last = Some(moved.clone());
            }
            Some(Kind::SeatChanged(_)) if table.your_seat.is_none() => {
                say("You hold no seat now, and only watch. Type `quit`, and --join again to play on.")?;
            }
            _ => {}
        }
        board::narrate(table, event).map_or(Ok(()), say)?;
        let is_asked = table.your_seat.is_some_and(|seat| !table.draw_offers.contains(&seat));
        match &event.kind {
            Some(Kind::DrawOffersChanged(changed)) if is_asked && changed.change() == DrawChange::Offered => {
                say("Type `draw` to agree, or `decline`.")
            }
            _ => Ok(()),
        }
    }

    async fn take_line(&mut self, line: &str) -> Result<()> {
        let (view, match_id) = (self.view(), self.live.current().id.clone());
        let mut sent = None;
        let called = match (self.command(line).as_str(), &mut self.entry) {
            ("help" | "?", Some(entry)) => return say(format_args!("{}\n{COMMANDS}", entry.help())),
            ("help" | "?", None) => return say(COMMANDS),
            ("json", _) => return say(view.json_text().map_or_else(|| view.to_line(), plain)),
            ("board", _) => {
                self.drawn.clear();
                return self.draw();
            }
            ("start", None) => self.client.start_match(&match_id).await.map(drop),
            ("resign", _) => self.client.resign_match(&match_id).await.map(|table| self.out_at = table.sequence),
            ("draw", _) => self.client.offer_draw(self.live.current()).await.map(|table| self.note_end(&table)),
            ("decline", _) => self.client.decline_draw(self.live.current()).await.map(drop),
            (command, _) if command.split_whitespace().next() == Some("say") => {
                let text = line.split_once(char::is_whitespace).map_or("", |(_, text)| text);
                self.client.send_chat(&match_id, text).await.map(drop)
            }
            (_, None) => return say("It is not your turn."),
            ("back", Some(entry)) => {
                entry.start_over();
                return Ok(());
            }
            (_, Some(entry)) => match entry.answer(&view, line) {
                Answer::Partial => return Ok(()),
                Answer::Wrong(why) => return say(format_args!("{} Type `help` for help.", plain(&why))),
                Answer::Chosen(chosen) => {
                    entry.start_over();
                    sent = chosen.json_text().map(board::json::cut);
                    self.live.submit(chosen).await.map(|_| self.entry = None)
                }
            },
        };
        match called {
            Err(error)
                if matches!(
                    error.code(),
                    Code::InvalidArgument
                        | Code::FailedPrecondition
                        | Code::PermissionDenied
                        | Code::Aborted
                        | Code::ResourceExhausted
                ) =>
            {
                let sentence = plain(&error.to_string());
                let stop = if sentence.ends_with(['.', '!', '?']) { "" } else { "." };
                let sent = sent.map(|json| format!(" (The move was {json}.)")).unwrap_or_default();
                say(format_args!("Refused: {sentence}{stop}{sent}"))
            }
            called => Ok(called?),
        }
    }

    fn note_end(&mut self, answered: &Match) {
        if answered.outcome.is_some() {
            self.out_at = answered.sequence;
        }
    }

    fn ask(&mut self) -> Result<()> {
        let (view, legal) = (self.view(), self.live.legal_moves());
        if legal.is_empty() || self.live.current().sequence < self.out_at {
            self.entry = None;
            return Ok(());
        }
        self.entry.take_if(|entry| entry.legal() != legal);
        self.entry.get_or_insert_with(|| dialogue(&view, legal, self.partial));
        self.draw()?;
        let prompt = self.entry.as_mut().map(|entry| entry.prompt(&view)).unwrap_or_default();
        let banks = (0..)
            .zip(self.live.banks())
            .map(|(seat, bank)| format!("{} {}", board::name(self.live.current(), seat), roughly(bank)));
        let banks: Vec<_> = banks.collect();
        if !banks.is_empty() {
            say(format_args!("Banks: {}.", banks.join(", ")))?;
        }
        if let Some(left) = self.live.time_left() {
            say(format_args!("{} left.", roughly(left)))?;
        }
        self.asking = true;
        show(prompt)
    }

    /// Draws the board, unless it looks as it last did.
    fn draw(&mut self) -> Result<()> {
        let table = self.live.current();
        let (legal, fitting) = self.entry.as_ref().map(|entry| (entry.legal(), entry.fitting())).unwrap_or_default();
        let scene = Scene { seat: table.your_seat, last: self.last.as_ref(), legal, fitting, compact: false };
        let Some(picture) = board::picture(table, scene).filter(|picture| *picture != self.drawn) else {
            return Ok(());
        };
        self.drawn = picture;
        self.entry.iter_mut().for_each(|entry| entry.scrolled_away());
        say(format_args!("\n{}", self.drawn))
    }

    fn view(&self) -> GameView {
        self.live.current().position.as_ref().and_then(|position| position.view.clone()).unwrap_or_default()
    }
}

fn roughly(time: Duration) -> humantime::FormattedDuration {
    humantime::format_duration(Duration::from_secs(time.as_secs()))
}

fn dialogue(view: &GameView, legal: &[Move], partial: bool) -> Box<dyn Dialogue> {
    match view.json_text() {
        Some(_) => Box::new(Menu::new(legal, partial)),
        None => Box::new(Entry::new(board::of(view), legal)),
    }
}

fn a_bot_is_to_move(table: &Match) -> bool {
    let to_move = table.position.iter().flat_map(|position| &position.seats_to_move);
    to_move.filter_map(|&seat| table.seats.get(seat as usize)).any(|seat| seat.bot() != BotLevel::Unspecified)
}
