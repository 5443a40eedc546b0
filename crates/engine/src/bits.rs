//! The stored form of a state: fields of up to 8 bits, lowest bit first, padded with zeros to whole bytes.

/// Writes a state's fields.
#[derive(Debug)]
pub struct BitWriter {
    bytes: Vec<u8>,
    pending: u16,
    pending_bits: u32,
}

impl BitWriter {
    pub(crate) fn new() -> Self {
        Self { bytes: Vec::with_capacity(72), pending: 0, pending_bits: 0 }
    }

    /// Writes `value`, which must fit in `width` bits, at most 8.
    #[inline]
    pub fn put(&mut self, value: u8, width: u32) {
        debug_assert!(width <= 8 && u16::from(value) >> width == 0, "{value} does not fit in {width} bits");
        self.pending |= u16::from(value) << self.pending_bits;
        self.pending_bits += width;
        if self.pending_bits >= 8 {
            self.bytes.push(self.pending as u8);
            self.pending >>= 8;
            self.pending_bits -= 8;
        }
    }

    /// Writes one bit.
    #[inline]
    pub fn flag(&mut self, set: bool) {
        self.put(set.into(), 1);
    }

    pub(crate) fn finish(mut self) -> Vec<u8> {
        if self.pending_bits > 0 {
            self.bytes.push(self.pending as u8);
        }
        self.bytes
    }
}

/// Reads what a [`BitWriter`] wrote. Every method gives `None` past the end.
#[derive(Debug)]
pub struct BitReader<'a> {
    bytes: std::slice::Iter<'a, u8>,
    pending: u16,
    pending_bits: u32,
}

impl<'a> BitReader<'a> {
    pub(crate) fn new(bytes: &'a [u8]) -> Self {
        Self { bytes: bytes.iter(), pending: 0, pending_bits: 0 }
    }

    /// Reads a value of `width` bits, at most 8.
    #[inline]
    pub fn take(&mut self, width: u32) -> Option<u8> {
        if self.pending_bits < width {
            self.pending |= u16::from(*self.bytes.next()?) << self.pending_bits;
            self.pending_bits += 8;
        }
        let value = self.pending & ((1 << width) - 1);
        self.pending >>= width;
        self.pending_bits -= width;
        Some(value as u8)
    }

    /// Reads a value of `width` bits, and refuses one that is not below `limit`.
    #[inline]
    pub fn below(&mut self, limit: u8, width: u32) -> Option<u8> {
        self.take(width).filter(|&value| value < limit)
    }

    /// Reads one bit.
    #[inline]
    pub fn flag(&mut self) -> Option<bool> {
        self.take(1).map(|bit| bit == 1)
    }

    /// Whether nothing but padding is left.
    pub(crate) fn is_spent(&self) -> bool {
        self.bytes.len() == 0 && self.pending == 0
    }
}
