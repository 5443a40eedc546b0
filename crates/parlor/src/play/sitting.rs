//! One match at the keyboard: tells what happens, draws the board when it is the player's turn, and asks for moves.

use std::time::Duration;

use anyhow::Result;
use parlor_client::{Client, Code, LiveMatch, Update};
use parlor_proto::v1::event::Kind;
use parlor_proto::v1::{GameView, MatchState, Moved};

use super::entry::{Answer, Entry};
use super::keyboard::Keyboard;
use crate::board::{self, Scene};
use crate::terminal::{plain, say, show};

const HELP: &str = "\
Answer one question at a time, or several on one line with spaces between them.
  any      makes a random move among those that fit your answers so far
  back     forgets those answers
  board    draws the board again
  start    starts a waiting table without its empty seats
  resign   gives the match up
  quit     leaves; with others at the table, a bot plays on for you";

pub struct Sitting<'a> {
    client: &'a Client,
    live: LiveMatch,
    keyboard: &'a mut Keyboard,
    /// Set while the player is to move.
    entry: Option<Entry>,
    last: Option<Moved>,
    /// The board as last drawn.
    drawn: String,
    /// The cursor stands after a question.
    asking: bool,
    /// Positions before this sequence, which the stream may yet bring, are no longer the player's to play.
    resigned_at: u32,
}

impl<'a> Sitting<'a> {
    pub fn new(client: &'a Client, live: LiveMatch, keyboard: &'a mut Keyboard) -> Self {
        Self { client, live, keyboard, entry: None, last: None, drawn: String::new(), asking: false, resigned_at: 0 }
    }

    /// True if the match came to its end, and false if the player left first.
    pub async fn play(mut self) -> Result<bool> {
        loop {
            tokio::select! {
                biased;
                update = self.live.next() => match update? {
                    Some(update) => self.take_update(&update)?,
                    None => break,
                },
                line = self.keyboard.line(), if self.keyboard.is_person || self.entry.is_some() => {
                    self.asking = false;
                    let Some(line) = line.filter(|line| !["quit", "exit", "q"].contains(&&*line.to_lowercase())) else {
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
        board::narrate(table, event).map_or(Ok(()), say)
    }

    async fn take_line(&mut self, line: &str) -> Result<()> {
        let (view, match_id) = (self.view(), self.live.current().id.clone());
        let called = match (line.to_lowercase().as_str(), &mut self.entry) {
            ("help" | "?", _) => return say(HELP),
            ("board", _) => {
                self.drawn.clear();
                return self.draw();
            }
            ("start", _) => self.client.start_match(&match_id).await.map(drop),
            ("resign", _) => self.client.resign_match(&match_id).await.map(|table| self.resigned_at = table.sequence),
            (_, None) => return say("It is not your turn."),
            ("back", Some(entry)) => {
                entry.start_over();
                return Ok(());
            }
            (_, Some(entry)) => match entry.answer(&view, line) {
                Answer::Partial => return Ok(()),
                Answer::Wrong(why) => return say(format_args!("{} Type `help` for help.", plain(&why))),
                Answer::Chosen(chosen) => {
                    self.entry = None;
                    self.live.submit(chosen).await.map(drop)
                }
            },
        };
        match called {
            Err(error)
                if matches!(
                    error.code(),
                    Code::InvalidArgument | Code::FailedPrecondition | Code::PermissionDenied
                ) =>
            {
                say(format_args!("Refused: {}.", plain(&error.to_string())))
            }
            called => Ok(called?),
        }
    }

    fn ask(&mut self) -> Result<()> {
        let (view, legal) = (self.view(), self.live.legal_moves());
        if legal.is_empty() || self.live.current().sequence < self.resigned_at {
            self.entry = None;
            return Ok(());
        }
        self.entry.take_if(|entry| entry.legal != legal);
        let prompt = self.entry.get_or_insert_with(|| Entry::new(board::of(&view), legal)).prompt(&view);
        self.draw()?;
        if let Some(left) = self.live.time_left() {
            say(format_args!("{} left.", humantime::format_duration(Duration::from_secs(left.as_secs()))))?;
        }
        self.asking = true;
        show(prompt)
    }

    /// Draws the board, unless it looks as it last did.
    fn draw(&mut self) -> Result<()> {
        let table = self.live.current();
        let (legal, fitting) = self.entry.as_ref().map(|entry| (&entry.legal[..], entry.fitting())).unwrap_or_default();
        let scene = Scene { seat: table.your_seat, last: self.last.as_ref(), legal, fitting, compact: false };
        let Some(picture) = board::picture(table, scene).filter(|picture| *picture != self.drawn) else {
            return Ok(());
        };
        self.drawn = picture;
        say(format_args!("\n{}", self.drawn))
    }

    fn view(&self) -> GameView {
        self.live.current().position.as_ref().and_then(|position| position.view.clone()).unwrap_or_default()
    }
}
