//! The first rows of TPC-H tables. Decimals are 64-bit hundredths, and dates are 32-bit days.

use std::sync::LazyLock;

use tpchgen::distribution::Distributions;
use tpchgen::generators::{LineItem, LineItemGenerator, Order, OrderGenerator, Part, PartGenerator};
use tpchgen::text::TextPool;

const SCALE: f64 = 0.1;
const ROWS: usize = 32_768;

/// The standard pool of comment text is 300 MB and takes seconds to make. This has its grammar.
static POOL: LazyLock<TextPool> = LazyLock::new(|| TextPool::new(8 << 20, Distributions::static_default()));

macro_rules! rows {
    ($generator:ident) => {
        $generator::new_with_distributions_and_text_pool(SCALE, 1, 1, Distributions::static_default(), &POOL).iter()
    };
}

pub static LINEITEM: LazyLock<Vec<LineItem>> = LazyLock::new(|| rows!(LineItemGenerator).take(ROWS).collect());
pub static ORDERS: LazyLock<Vec<Order>> = LazyLock::new(|| rows!(OrderGenerator).take(ROWS).collect());
/// The whole table, in the order of its keys, which start at 1.
pub static PART: LazyLock<Vec<Part>> = LazyLock::new(|| rows!(PartGenerator).collect());
