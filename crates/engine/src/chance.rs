//! Chance, which is always passed in.

use rand_xoshiro::Xoshiro256PlusPlus;
use rand_xoshiro::rand_core::{Rng, SeedableRng};
use sha2::{Digest, Sha256};

/// A source of draws.
pub trait Chance {
    /// Draws a value below `n`, which is at least 1.
    fn below(&mut self, n: u32) -> u32;

    /// One of `items`, which must not be empty, by one draw.
    fn pick<T: Copy>(&mut self, items: &[T]) -> T
    where
        Self: Sized,
    {
        items[self.below(items.len() as u32) as usize]
    }

    /// Shuffles `items`: for `i` from the last index down to 1, swaps item `i` with item (a draw below `i + 1`).
    fn shuffle<T>(&mut self, items: &mut [T])
    where
        Self: Sized,
    {
        for i in (1..items.len()).rev() {
            items.swap(i, self.below(i as u32 + 1) as usize);
        }
    }
}

impl<C: Chance + ?Sized> Chance for &mut C {
    fn below(&mut self, n: u32) -> u32 {
        (**self).below(n)
    }
}

/// Fast, repeatable draws for bots, tests and benchmarks. Matches use [`FairChance`].
#[derive(Clone, Debug)]
pub struct QuickChance(Xoshiro256PlusPlus);

impl QuickChance {
    /// The draws that `seed` stands for.
    pub fn new(seed: u64) -> Self {
        Self(Xoshiro256PlusPlus::seed_from_u64(seed))
    }
}

impl Chance for QuickChance {
    #[inline]
    fn below(&mut self, n: u32) -> u32 {
        ((u64::from(self.0.next_u32()) * u64::from(n)) >> 32) as u32
    }
}

/// What a match publishes at its creation, to bind the server to `seed`.
pub fn commitment(seed: &[u8]) -> [u8; 32] {
    Sha256::digest(seed).into()
}

/// A match's draws, which anyone can compute once its seed is shown.
#[derive(Clone)]
pub struct FairChance {
    key: [u8; 32],
    drawn: u64,
}

impl FairChance {
    /// The draws that follow the first `drawn`. Each seat's entropy is at most 32 bytes.
    pub fn new<'a>(seed: &[u8], entropies: impl IntoIterator<Item = &'a [u8]>, drawn: u64) -> Self {
        let mut key = Sha256::new_with_prefix(seed);
        for entropy in entropies {
            key.update([entropy.len() as u8]);
            key.update(entropy);
        }
        Self { key: key.finalize().into(), drawn }
    }

    /// How many draws the match has made.
    pub fn drawn(&self) -> u64 {
        self.drawn
    }
}

impl Chance for FairChance {
    fn below(&mut self, n: u32) -> u32 {
        let digest = Sha256::new_with_prefix(self.key).chain_update(self.drawn.to_be_bytes()).finalize();
        self.drawn += 1;
        let value = digest[..8].iter().fold(0, |value, &byte| value << 8 | u64::from(byte));
        (value % u64::from(n)) as u32
    }
}
