//! Lists with the structure that real ones have and random ones lack. It is what breaks hashes, sorts and automata.

use super::rng::Rng;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Family {
    /// Random words.
    Unrelated,
    SharedPrefix,
    SharedSuffix,
    /// Two numbers of varying width in one template, as in URLs.
    Counters,
    /// A few texts, each many times.
    Repeats,
    /// A few texts, with their letters in every case.
    CaseVariants,
    /// Ends of a few texts, of every length.
    NestedSuffixes,
    NestedPrefixes,
}

impl Family {
    pub const ALL: [Self; 8] = [
        Self::Unrelated,
        Self::SharedPrefix,
        Self::SharedSuffix,
        Self::Counters,
        Self::Repeats,
        Self::CaseVariants,
        Self::NestedSuffixes,
        Self::NestedPrefixes,
    ];

    pub fn texts(self, rng: &mut Rng, letters: &Letters, count: usize) -> Vec<Vec<u8>> {
        let shared_size = rng.up_to(&[3, 12, 40]);
        let longest = rng.pick(&[8, 12, 24]);
        let bulk = &mut rng.fork();
        let shared = letters.word(bulk, shared_size);
        let stems: Vec<_> = (0..1 + count / 8).map(|_| letters.word(bulk, 2 * longest)).collect();
        let text = |index: usize| {
            let size = bulk.between(longest / 2, longest);
            let stem = &stems[bulk.below(stems.len())];
            match self {
                Self::Unrelated => letters.word(bulk, size),
                Self::SharedPrefix => [&shared[..], &letters.word(bulk, size)].concat(),
                Self::SharedSuffix => [&letters.word(bulk, size), &shared[..]].concat(),
                Self::Counters => [format!("/{:03}/item/{}/", index / 99, index % 99).as_bytes(), &shared].concat(),
                Self::Repeats => stem.clone(),
                Self::CaseVariants => recase(bulk, stem),
                // These may cut a character in two.
                Self::NestedSuffixes => stem[bulk.below(stem.len() - 4)..].to_vec(),
                Self::NestedPrefixes => stem[..bulk.between(5, stem.len())].to_vec(),
            }
        };
        (0..count).map(text).collect()
    }
}

/// Characters that some case rule makes equal. Several have cases of different lengths.
const CASES: [&str; 14] =
    ["aA", "bB", "kK\u{212a}", "sSſ", "iIİı", "éÉ", "рР", "мМ", "σςΣ", "ßẞ", "ⱥȺ", "ạẠ", "𐐨𐐀", "ωΩ\u{2126}"];

/// What words are spelled with. None is a wildcard or an escape.
pub struct Letters(Vec<Vec<u8>>);

impl Letters {
    pub fn draw(rng: &mut Rng) -> Self {
        let characters = |text: &str| text.chars().map(|letter| letter.to_string().into_bytes()).collect::<Vec<_>>();
        Self(match rng.below(7) {
            0 => characters("ab"),
            1 => characters("abkKsi@[`{ \0"),
            2 => characters("abрРмé 東"),
            3 => characters(&[(); 4].map(|()| rng.pick(&CASES)).concat()),
            4 => characters(&CASES.concat()),
            5 => [characters("akéÉ東"), [0xc3, 0x89, 0xa9, 0xe6, 0xf8, 0xf9, 0xff].map(|stray| vec![stray]).into()]
                .concat(),
            _ => (0..=255).filter(|byte| !b"%_\\".contains(byte)).map(|byte| vec![byte]).collect(),
        })
    }

    pub fn word(&self, rng: &mut Rng, letters: usize) -> Vec<u8> {
        (0..letters).flat_map(|_| &self.0[rng.below(self.0.len())]).copied().collect()
    }
}

/// `text` with some of its letters in another case.
pub fn recase(rng: &mut Rng, text: &[u8]) -> Vec<u8> {
    let mut recased = Vec::new();
    for chunk in text.utf8_chunks() {
        for mut letter in chunk.valid().chars() {
            if rng.one_in(4) {
                letter = match CASES.iter().find(|cases| cases.contains(letter)) {
                    Some(cases) => rng.pick(&cases.chars().collect::<Vec<_>>()),
                    None => letter.to_ascii_uppercase(),
                };
            }
            recased.extend(letter.encode_utf8(&mut [0; 4]).bytes());
        }
        recased.extend(chunk.invalid());
    }
    recased
}
