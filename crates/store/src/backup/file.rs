//! A backup's bytes: a line with the format's version, then blocks of items, and an empty block at the end.
//!
//! A block is its packed length and its plain length (4 bytes each, big-endian), a checksum, and a [`Block`] packed
//! with Zstandard. The checksum is the SHA-256 of the checksum before it (at first, of the opening line), the two
//! lengths and the packed bytes. So no block can be changed, lost, repeated or moved unnoticed.

use std::io::{self, ErrorKind, Read, Write};

use bytes::Bytes;
use prost::Message;
use sha2::{Digest, Sha256};

use super::error::Error;
use super::item::Item;

const MAGIC: &[u8] = b"parlor backup ";
const OPENING: &[u8; 16] = b"parlor backup 1\n";

/// A block is closed once it has this much, and none may have more than [`MAX_BLOCK`].
const BLOCK: usize = 1 << 20;
const MAX_BLOCK: usize = 16 << 20;

type Checksum = [u8; 32];

#[derive(Message)]
struct Block {
    #[prost(message, repeated, tag = "1")]
    items: Vec<Item>,
}

/// Whether these are the first bytes of a backup, in any version. Give it at least 16.
pub fn begins_a_backup(bytes: &[u8]) -> bool {
    bytes.starts_with(MAGIC)
}

fn checksum(before: &Checksum, lengths: &[u8], packed: &[u8]) -> Checksum {
    Sha256::new_with_prefix(before).chain_update(lengths).chain_update(packed).finalize().into()
}

pub(super) struct Writer<W> {
    out: W,
    plain: Vec<u8>,
    checksum: Checksum,
}

impl<W: Write> Writer<W> {
    pub fn new(mut out: W) -> io::Result<Self> {
        out.write_all(OPENING)?;
        Ok(Self { out, plain: Vec::new(), checksum: Sha256::digest(OPENING).into() })
    }

    pub fn push(&mut self, item: Item) -> io::Result<()> {
        Block { items: vec![item] }.encode(&mut self.plain)?;
        if self.plain.len() >= BLOCK { self.close_block() } else { Ok(()) }
    }

    pub fn finish(mut self) -> io::Result<()> {
        if !self.plain.is_empty() {
            self.close_block()?;
        }
        self.close_block()?;
        self.out.flush()
    }

    pub(super) fn close_block(&mut self) -> io::Result<()> {
        if self.plain.len() > MAX_BLOCK {
            return Err(io::Error::other(format!("one stored value has more than {} MiB", MAX_BLOCK >> 20)));
        }
        let packed = zstd::bulk::compress(&self.plain, zstd::DEFAULT_COMPRESSION_LEVEL)?;
        let lengths = [packed.len(), self.plain.len()].map(|length| (length as u32).to_be_bytes()).concat();
        self.checksum = checksum(&self.checksum, &lengths, &packed);
        self.plain.clear();
        self.out.write_all(&[&lengths, &self.checksum[..], &packed].concat())
    }
}

pub(crate) struct Reader<R> {
    input: R,
    checksum: Checksum,
    /// How many bytes have proved sound.
    position: u64,
}

impl<R: Read> Reader<R> {
    pub(super) fn new(mut input: R) -> Result<Self, Error> {
        let mut opening = Vec::new();
        input.by_ref().take(OPENING.len() as u64).read_to_end(&mut opening).map_err(unreadable)?;
        let problem = match opening.strip_prefix(MAGIC) {
            _ if opening == OPENING => {
                return Ok(Self { input, checksum: Sha256::digest(OPENING).into(), position: opening.len() as u64 });
            }
            _ if opening.is_empty() => "the backup is empty; check that `parlor backup` succeeded",
            _ if OPENING.starts_with(&opening) => "the backup is cut short; copy it again, or use another",
            Some([b'2'..=b'9', b'\n'] | [b'1'..=b'9', b'0'..=b'9']) => {
                "the backup is in a newer format than this Parlor reads; upgrade Parlor"
            }
            Some(_) => "the backup is damaged, as by a terminal or a copy in text mode; copy it again, or use another",
            None => "this is not a backup of Parlor's; give a file as `parlor backup` wrote it, and not packed again",
        };
        Err(Error::new(problem))
    }

    /// The items of the next block, or `None` at the proper end.
    pub(super) fn next_block(&mut self) -> Result<Option<Vec<Item>>, Error> {
        let header = self.read(8 + size_of::<Checksum>())?;
        let (lengths, expected) = header.split_at(8);
        let length = |at: usize| u32::from_be_bytes(std::array::from_fn(|i| lengths[at + i])) as usize;
        if length(0) > zstd::zstd_safe::compress_bound(MAX_BLOCK) || length(4) > MAX_BLOCK {
            return Err(self.fault("damaged"));
        }
        let packed = self.read(length(0))?;
        self.checksum = checksum(&self.checksum, lengths, &packed);
        let plain = (self.checksum == expected).then(|| zstd::bulk::decompress(&packed, length(4)).ok()).flatten();
        let block = plain.and_then(|plain| Block::decode(Bytes::from(plain)).ok());
        let Block { items } =
            block.filter(|block| block.items.iter().all(Item::is_sound)).ok_or_else(|| self.fault("damaged"))?;
        self.position += (header.len() + packed.len()) as u64;
        if !items.is_empty() {
            return Ok(Some(items));
        }
        match self.input.read_exact(&mut [0]) {
            Ok(()) => Err(self.fault("followed by other data")),
            Err(error) if error.kind() == ErrorKind::UnexpectedEof => Ok(None),
            Err(error) => Err(unreadable(error)),
        }
    }

    fn read(&mut self, length: usize) -> Result<Vec<u8>, Error> {
        let mut bytes = Vec::with_capacity(length.min(BLOCK));
        self.input.by_ref().take(length as u64).read_to_end(&mut bytes).map_err(unreadable)?;
        if bytes.len() < length { Err(self.fault("cut short")) } else { Ok(bytes) }
    }

    fn fault(&self, how: &str) -> Error {
        Error::new(format!("the backup is {how} after byte {}; copy it again, or use another", self.position))
    }
}

fn unreadable(error: io::Error) -> Error {
    Error::new(format!("cannot read the backup: {error}"))
}
