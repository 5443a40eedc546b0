//! The reader of backups, against seeded random items, damage and noise.

use bytes::Bytes;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;
use sha2::{Digest, Sha256};

use super::error::Error;
use super::file::{Reader, Writer};
use super::item::{Action, Item, Members, Put, Update};

fn bytes() -> impl Strategy<Value = Bytes> {
    vec(any::<u8>(), 0..40).prop_map(Bytes::from)
}

fn put() -> impl Strategy<Value = Put> {
    (1..=u32::MAX, bytes(), vec(bytes(), 0..4), any::<Option<u64>>(), any::<bool>())
        .prop_map(|(version, value, append, due, keep_due)| Put { version, value, append, due, keep_due })
}

fn blocks() -> impl Strategy<Value = Vec<Vec<Item>>> {
    let action = prop_oneof![
        put().prop_map(Action::Replace),
        (any::<u32>(), proptest::option::of(put()))
            .prop_map(|(expected, put)| Action::Update(Update { expected, put })),
        (vec(bytes(), 0..4), vec(bytes(), 0..4)).prop_map(|(add, remove)| Action::Members(Members { add, remove })),
    ];
    let item =
        (0..64u32, ".{0,12}", action).prop_map(|(partition, name, it)| Item { partition, name, action: Some(it) });
    vec(vec(item, 1..4), 0..4)
}

fn write(blocks: &[Vec<Item>]) -> Vec<u8> {
    let mut file = Vec::new();
    let mut writer = Writer::new(&mut file).unwrap();
    for block in blocks {
        block.iter().for_each(|item| writer.push(item.clone()).unwrap());
        writer.close_block().unwrap();
    }
    writer.finish().unwrap();
    file
}

fn read(file: &[u8]) -> Result<Vec<Vec<Item>>, Error> {
    let mut reader = Reader::new(file)?;
    std::iter::from_fn(|| reader.next_block().transpose()).collect()
}

/// A backup of any blocks at all, with the right checksums, as the format is described.
fn sealed(blocks: &[(u32, Vec<u8>)]) -> Vec<u8> {
    let mut file = b"parlor backup 1\n".to_vec();
    let mut checksum = Sha256::digest(&file);
    for (plain_length, packed) in blocks.iter().chain([&pack(&[])]) {
        let lengths = [(packed.len() as u32).to_be_bytes(), plain_length.to_be_bytes()].concat();
        checksum = Sha256::digest([&checksum[..], &lengths, packed].concat());
        file.extend([&lengths, &checksum[..], packed].concat());
    }
    file
}

fn pack(plain: &[u8]) -> (u32, Vec<u8>) {
    (plain.len() as u32, zstd::bulk::compress(plain, 1).unwrap())
}

fn plain(items: &[Item]) -> Vec<u8> {
    let mut plain = Vec::new();
    prost::encoding::message::encode_repeated(1, items, &mut plain);
    plain
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn what_is_written_is_read_and_follows_the_described_format(blocks in blocks()) {
        prop_assert_eq!(&read(&write(&blocks)).unwrap(), &blocks);
        let packed: Vec<_> = blocks.iter().map(|items| pack(&plain(items))).collect();
        prop_assert_eq!(read(&sealed(&packed)).unwrap(), blocks);
    }

    #[test]
    fn any_cut_flipped_bit_or_added_byte_is_refused(blocks in blocks(), at: Index, bit in 0..8, extra: u8) {
        let file = write(&blocks);
        let at = at.index(file.len());
        let cut = read(&file[..at]).unwrap_err().to_string();
        prop_assert!(cut.contains(if at == 0 { "is empty" } else { "cut short" }), "{}", cut);
        let mut flipped = file.clone();
        flipped[at] ^= 1u8 << bit;
        prop_assert!(read(&flipped).is_err());
        prop_assert!(read(&[&file[..at], &[extra], &file[at..]].concat()).is_err());
        prop_assert!(read(&[&file[..], &[extra]].concat()).is_err());
    }

    #[test]
    fn a_lost_or_repeated_block_is_refused(blocks in blocks().prop_filter("none", |blocks| !blocks.is_empty()), at: Index) {
        let (file, at) = (write(&blocks), at.index(blocks.len()));
        let last_block = write(&[]).len() - 16;
        let [start, end] = [at, at + 1].map(|count| write(&blocks[..count]).len() - last_block);
        prop_assert!(read(&[&file[..start], &file[end..]].concat()).is_err());
        prop_assert!(read(&[&file[..end], &file[start..]].concat()).is_err());
    }

    /// Right checksums let the noise reach the decompressor and the decoder.
    #[test]
    fn noise_under_right_checksums_gives_an_error_or_sound_items(
        blocks in blocks(),
        noise in vec((any::<Index>(), any::<u8>()), 1..6),
        length: u32,
    ) {
        let spoil = |mut bytes: Vec<u8>| {
            for (at, byte) in noise.iter().take(bytes.len()) {
                *at.get_mut(&mut bytes) = *byte;
            }
            bytes
        };
        let items = plain(&blocks.concat());
        let (right_length, packed) = pack(&items);
        for block in [pack(&spoil(items)), (right_length, spoil(packed.clone())), (length, packed)] {
            prop_assert!(read(&sealed(&[block])).unwrap_or_default().iter().flatten().all(Item::is_sound));
        }
    }
}

#[test]
fn a_wrong_opening_is_named_for_what_it_is() {
    for (file, words) in [
        (&b"parlor backup 2\n"[..], "newer format"),
        (b"parlor backup 10\n", "newer format"),
        (b"parlor backup 1\r\n", "text mode"),
        (b"REDIS0012", "not a backup"),
    ] {
        assert!(read(file).unwrap_err().to_string().contains(words), "{words}");
    }
}

#[test]
fn a_block_that_unpacks_beyond_its_stated_length_is_refused() {
    let (_, bomb) = pack(&vec![0; 32 << 20]);
    for stated in [1 << 10, 32 << 20] {
        assert!(read(&sealed(&[(stated, bomb.clone())])).unwrap_err().to_string().contains("damaged"));
    }
}
