//! The stored form of a studio's game. Every later version must read it.
//!
//! Every event holds a whole state, so that any event is read in one step. To keep that small, a state is compressed
//! with the match's first state as its dictionary, which the match's record holds once.
//!
//! - The base is the first state's JSON, as a zstd frame.
//! - A packed state is a byte for the number of seats, and one for the number of forfeits. Then come sets of seats, each
//!   in two bytes (little-endian, a bit a seat): to move, contested, and each forfeit. The rest is the state's JSON, as a
//!   zstd frame with that dictionary.

use std::cell::RefCell;

use bytes::{Buf, BufMut, Bytes};
use parlor_engine::{Seat, SeatSet};
use parlor_games::{GameError, Saved};
use zstd::zstd_safe::{self, CCtx, DCtx};

use crate::limits::STATE;
use crate::table::Table;

const LEVEL: i32 = 3;

thread_local! {
    static CONTEXTS: RefCell<(CCtx<'static>, DCtx<'static>)> = RefCell::default();
}

/// A match's first state, in both forms.
pub(crate) struct Base {
    stored: Bytes,
    dictionary: Vec<u8>,
}

impl Base {
    pub fn new(first_state: &str) -> Result<Self, GameError> {
        Ok(Self { stored: compress(first_state, &[])?.into(), dictionary: first_state.into() })
    }

    pub fn pack(&self, table: &Table, state: &str) -> Result<Saved, GameError> {
        let mut packed = vec![table.seats, table.forfeits.len() as u8];
        for seats in [table.to_move, table.contested].iter().chain(&table.forfeits) {
            packed.put_u16_le(seats.iter().map(|seat| 1 << seat.0).sum());
        }
        packed.extend(compress(state, &self.dictionary)?);
        Ok(Saved { base: self.stored.clone(), packed: packed.into() })
    }
}

/// Reads only the table, which is quick.
pub(crate) fn table(game: &Saved) -> Result<Table, GameError> {
    read_table(&mut &game.packed[..]).ok_or(GameError::Damaged)
}

pub(crate) fn unpack(game: &Saved) -> Result<(Base, Table, String), GameError> {
    let read = || {
        let (mut rest, dictionary) = (&game.packed[..], decompress(&game.base, &[])?);
        let table = read_table(&mut rest)?;
        let state = String::from_utf8(decompress(rest, &dictionary)?).ok()?;
        Some((Base { stored: game.base.clone(), dictionary }, table, state))
    };
    read().ok_or(GameError::Damaged)
}

fn read_table(rest: &mut &[u8]) -> Option<Table> {
    let seats = rest.try_get_u8().ok().filter(|seats| (1..=SeatSet::CAPACITY).contains(seats))?;
    let forfeits = rest.try_get_u8().ok().filter(|&forfeits| forfeits <= seats)?;
    let mut set = || {
        let bits = rest.try_get_u16_le().ok().filter(|&bits| u32::from(bits) >> seats == 0)?;
        Some(Seat::all(seats).filter(|seat| bits >> seat.0 & 1 == 1).collect())
    };
    Some(Table {
        seats,
        to_move: set()?,
        contested: set()?,
        forfeits: (0..forfeits).map(|_| set()).collect::<Option<_>>()?,
    })
}

fn compress(state: &str, dictionary: &[u8]) -> Result<Vec<u8>, GameError> {
    let mut frame = Vec::with_capacity(zstd_safe::compress_bound(state.len()));
    CONTEXTS
        .with_borrow_mut(|(context, _)| context.compress_using_dict(&mut frame, state.as_bytes(), dictionary, LEVEL))
        .map_err(|_| GameError::Damaged)?;
    frame.shrink_to_fit();
    Ok(frame)
}

fn decompress(frame: &[u8], dictionary: &[u8]) -> Option<Vec<u8>> {
    let size = zstd_safe::get_frame_content_size(frame).ok()?.filter(|&size| size <= STATE.bytes as u64)?;
    let mut state = Vec::with_capacity(size as usize);
    CONTEXTS.with_borrow_mut(|(_, context)| context.decompress_using_dict(&mut state, frame, dictionary)).ok()?;
    Some(state)
}
