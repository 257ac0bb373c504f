//! Keeps texts compressed, in blocks, since a dump can be many times the size of the memory.

use std::cell::RefCell;
use std::io::{Read, Write};

use flate2::Compression;
use flate2::read::DeflateDecoder;
use flate2::write::DeflateEncoder;

const BLOCK_BYTES: usize = 128 << 10;
const IN_MEMORY: &str = "a buffer takes any write, and gives back what it took";

#[derive(Clone, Copy)]
pub struct Slot {
    block: usize,
    start: usize,
    end: usize,
}

#[derive(Default)]
pub struct Shelf {
    sealed: Vec<Box<[u8]>>,
    open: String,
    bytes: usize,
    /// Neighbours are read together.
    last_read: RefCell<Option<(usize, String)>>,
}

impl Shelf {
    pub fn put(&mut self, text: &str) -> Slot {
        let slot = Slot { block: self.sealed.len(), start: self.open.len(), end: self.open.len() + text.len() };
        self.open += text;
        if self.open.len() >= BLOCK_BYTES {
            let mut encoder = DeflateEncoder::new(Vec::new(), Compression::fast());
            let block = encoder.write_all(self.open.as_bytes()).and_then(|()| encoder.finish()).expect(IN_MEMORY);
            self.bytes += block.len();
            self.sealed.push(block[..].into());
            self.open.clear();
        }
        slot
    }

    pub fn get<T: for<'a> From<&'a str>>(&self, Slot { block, start, end }: Slot) -> T {
        let Some(sealed) = self.sealed.get(block) else { return self.open[start..end].into() };
        let mut last_read = self.last_read.borrow_mut();
        last_read.take_if(|(number, _)| *number != block);
        let (_, text) = last_read.get_or_insert_with(|| {
            let mut text = String::new();
            DeflateDecoder::new(&sealed[..]).read_to_string(&mut text).expect(IN_MEMORY);
            (block, text)
        });
        text[start..end].into()
    }

    /// What it takes in memory.
    pub fn mebibytes(&self) -> usize {
        self.bytes >> 20
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_text_comes_back_in_any_order() {
        let (mut shelf, mut random) = (Shelf::default(), fastrand::Rng::with_seed(1));
        let texts = (0..40).map(|number| format!("é{number}").repeat(random.usize(..BLOCK_BYTES / 8)));
        let mut kept = Vec::from_iter(texts.map(|text| (shelf.put(&text), text)));
        random.shuffle(&mut kept);
        assert!(shelf.sealed.len() > 3 && kept.iter().all(|(slot, text)| shelf.get::<String>(*slot) == *text));
    }
}
