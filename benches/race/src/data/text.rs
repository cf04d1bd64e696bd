//! Columns of strings. Each has more rows than a branch predictor can learn.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock};

use arrow_array::types::Int32Type;
use arrow_array::{ArrayRef, DictionaryArray, LargeStringArray, StringArray, StringViewArray};
use fastrand::Rng;

use super::tpch::{LINEITEM, ORDERS, PART};
use super::{BATCH_ROWS, Batch};

const ROWS: usize = 12_288;
const SHORT_ROWS: usize = 32_768;

static LOG: OnceLock<String> = OnceLock::new();

/// Reads the file that `ACCESS_LOG` names. Without one, the cases on the log are left out.
pub fn load_log() -> Result<(), String> {
    match std::env::var("ACCESS_LOG").ok().filter(|path| !path.is_empty()) {
        None => eprintln!("ACCESS_LOG is not set: skipping the cases on a web server's log"),
        Some(path) => {
            let text = std::fs::read_to_string(&path).map_err(|error| format!("{path}: {error}"))?;
            if text.lines().all(|line| line.len() < 32) {
                return Err(format!("{path}: no line has 32 bytes, so this is no web server's log"));
            }
            LOG.get_or_init(|| text);
        }
    }
    Ok(())
}

pub fn has_log() -> bool {
    LOG.get().is_some()
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Layout {
    Offsets32,
    Offsets64,
    Views,
    /// 32-bit codes into the batch's distinct values.
    Dictionary,
}

impl Layout {
    pub fn label(self) -> &'static str {
        match self {
            Self::Offsets32 => "offsets32",
            Self::Offsets64 => "offsets64",
            Self::Views => "views",
            Self::Dictionary => "dictionary",
        }
    }

    pub fn array<S: AsRef<str>>(self, rows: &[S]) -> ArrayRef {
        let rows = rows.iter().map(AsRef::as_ref);
        match self {
            Self::Offsets32 => Arc::new(StringArray::from_iter_values(rows)),
            Self::Offsets64 => Arc::new(LargeStringArray::from_iter_values(rows)),
            Self::Views => Arc::new(StringViewArray::from_iter_values(rows)),
            Self::Dictionary => Arc::new(rows.collect::<DictionaryArray<Int32Type>>()),
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Text {
    ShipMode,
    PartName,
    PartType,
    OrderComment,
    Log,
    /// Generated from words in Cyrillic, Greek, accented Latin and Japanese.
    NonAscii,
    TwoBytes,
    TenKilobytes,
}

impl Text {
    pub fn label(self) -> &'static str {
        match self {
            Self::ShipMode => "l_shipmode",
            Self::PartName => "p_name",
            Self::PartType => "p_type",
            Self::OrderComment => "o_comment",
            Self::Log => "log",
            Self::NonAscii => "non-ascii",
            Self::TwoBytes => "2-byte-rows",
            Self::TenKilobytes => "10KB-rows",
        }
    }

    pub fn is_available(self) -> bool {
        self != Self::Log || has_log()
    }

    pub fn rows(self) -> Vec<String> {
        let mut rng = Rng::with_seed(1);
        match self {
            Self::ShipMode => LINEITEM[..SHORT_ROWS].iter().map(|row| row.l_shipmode.into()).collect(),
            Self::PartName => PART[..ROWS].iter().map(|row| row.p_name.to_string()).collect(),
            Self::PartType => PART[..ROWS].iter().map(|row| row.p_type.into()).collect(),
            Self::OrderComment => comments(),
            Self::Log => LOG.get().expect("a log").lines().take(ROWS).map(String::from).collect(),
            Self::NonAscii => (0..ROWS).map(|_| sentence(&mut rng)).collect(),
            Self::TwoBytes => (0..SHORT_ROWS).map(|_| [rng.lowercase(), rng.lowercase()].iter().collect()).collect(),
            Self::TenKilobytes => comments().chunks(205).map(|chunk| chunk.join(" ")).collect(),
        }
    }

    /// Batches of one column. Cases share them, which keeps the set-up short.
    pub fn batches(self, layout: Layout) -> Vec<Batch> {
        type Made = HashMap<(Text, Layout), Vec<Batch>>;
        static MADE: OnceLock<Mutex<Made>> = OnceLock::new();
        let mut made = MADE.get_or_init(Mutex::default).lock().unwrap();
        let make = || self.rows().chunks(BATCH_ROWS).map(|rows| vec![layout.array(rows)]).collect();
        made.entry((self, layout)).or_insert_with(make).clone()
    }
}

fn comments() -> Vec<String> {
    ORDERS[..ROWS].iter().map(|row| row.o_comment.into()).collect()
}

fn sentence(rng: &mut Rng) -> String {
    static WORDS: OnceLock<Vec<&str>> = OnceLock::new();
    let words = WORDS.get_or_init(|| {
        "Москва город река дорога поезд книга работа время человек вопрос Сибирь зима окно письмо \
         заказ доставка склад быстро медленно и в на не Αθήνα θάλασσα δρόμος βιβλίο χρόνος και το \
         παραγγελία Straße München größer Bäckerei über schön Lieferung und der café école déjà \
         forêt livraison año mañana pequeño 東京 大阪 注文 配送 倉庫 ありがとう ください データ の は"
            .split_whitespace()
            .collect()
    });
    let count = rng.usize(2..=7);
    (0..count).map(|_| words[rng.usize(..words.len())]).collect::<Vec<_>>().join(" ")
}
