//! Fair chance against values computed from its published definition with Python's `hashlib`.

use parlor_engine::{Chance, FairChance, commitment};

/// The bytes 0 to 31.
fn seed() -> [u8; 32] {
    std::array::from_fn(|byte| byte as u8)
}

fn draws<const N: usize>(entropies: &[&[u8]], drawn: u64, below: u32) -> [u32; N] {
    let mut chance = FairChance::new(&seed(), entropies.iter().copied(), drawn);
    let draws = [(); N].map(|()| chance.below(below));
    assert_eq!(chance.drawn(), drawn + N as u64);
    draws
}

#[test]
fn the_commitment_is_the_seeds_sha_256() {
    let digest: String = commitment(&seed()).iter().map(|byte| format!("{byte:02x}")).collect();
    assert_eq!(digest, "630dcd2966c4336691125448bbb25b4ff412a49c732db2c8abc1b8581bd710dd");
}

#[test]
fn draws_follow_from_the_seed_and_every_seats_entropy() {
    assert_eq!(draws(&[b"", b""], 0, 6), [4, 4, 1, 4, 0, 0, 2, 2, 1, 1, 4, 5]);
    assert_eq!(draws(&[b"ann", b"", &[0xff; 32]], 0, 6), [0, 1, 2, 1, 5, 2, 1, 2, 3, 3, 0, 5]);
}

#[test]
fn entropy_cannot_be_shifted_between_seats() {
    assert_eq!(draws(&[b"ab", b"c"], 0, u32::MAX), [2672759265, 3345310219]);
    assert_eq!(draws(&[b"a", b"bc"], 0, u32::MAX), [1712171303, 126698475]);
}

#[test]
fn draws_carry_on_from_any_count() {
    assert_eq!(draws(&[b"", b""], 5, 6), [0, 2, 2, 1, 1, 4, 5]);
    assert_eq!(draws(&[b"", b""], 1 << 40, 1000), [830, 618, 834]);
}

#[test]
fn a_shuffle_swaps_downwards_from_the_last_item() {
    let mut items: [u8; 12] = std::array::from_fn(|item| item as u8);
    FairChance::new(&seed(), [&b""[..]; 2], 0).shuffle(&mut items);
    assert_eq!(items, [5, 8, 4, 1, 3, 2, 11, 6, 9, 7, 0, 10]);
}
