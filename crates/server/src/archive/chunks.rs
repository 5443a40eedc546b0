//! Packs a match's log. Its events are much alike, so they are compressed together. This is a stored format.

use bytes::Bytes;
use prost::Message;

/// A chunk is unpacked whole to read any of it, so it takes no further event once it has this much.
const PLAIN_BYTES: usize = 256 << 10;
const MAX_PLAIN_BYTES: usize = 16 << 20;

#[derive(Message)]
struct Entries {
    #[prost(bytes = "bytes", repeated, tag = "1")]
    entries: Vec<Bytes>,
}

pub(crate) struct Chunk {
    /// The position of its first event.
    pub(super) first: u32,
    pub(super) packed: Vec<u8>,
}

impl Chunk {
    /// Packs the entries of a log that begin at position `first`.
    pub fn pack(mut first: u32, entries: Vec<Bytes>) -> std::io::Result<Vec<Self>> {
        let (mut chunks, mut rest) = (Vec::new(), entries.into_iter().peekable());
        while rest.peek().is_some() {
            let (mut entries, mut bytes) = (Vec::new(), 0);
            while let Some(entry) = rest.next_if(|_| bytes < PLAIN_BYTES) {
                bytes += entry.len();
                entries.push(entry);
            }
            let count = entries.len() as u32;
            chunks.push(Self { first, packed: zstd::bulk::compress(&Entries { entries }.encode_to_vec(), 1)? });
            first += count;
        }
        Ok(chunks)
    }
}

pub(super) fn unpack(packed: &[u8]) -> Option<Vec<Bytes>> {
    let length = usize::try_from(zstd::zstd_safe::get_frame_content_size(packed).ok()??).ok()?;
    let plain = zstd::bulk::decompress(packed, length.min(MAX_PLAIN_BYTES)).ok()?;
    Some(Entries::decode(Bytes::from(plain)).ok()?.entries)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_log_is_cut_into_chunks_that_follow_each_other() {
        let entries: Vec<Bytes> = (0..=255).map(|byte| vec![byte; 4 << 10].into()).collect();
        let chunks = Chunk::pack(10, entries.clone()).unwrap();
        assert_eq!(chunks.iter().map(|chunk| chunk.first).collect::<Vec<_>>(), [10, 74, 138, 202]);
        assert_eq!(chunks.iter().flat_map(|chunk| unpack(&chunk.packed).unwrap()).collect::<Vec<_>>(), entries);
        assert_eq!(unpack(&chunks[0].packed[1..]), None);
    }
}
