//! How large a filter may be.

pub const MAX_NODES: usize = 1 << 20;
/// Alternations of AND and OR from the root to a leaf.
pub const MAX_DEPTH: usize = 1000;
/// Computed values that wait at once.
pub const MAX_OPERANDS: usize = 16;
/// The slots of an evaluator for attached filters.
pub const MAX_ATTACHED: usize = 64;
/// Conditions within the arguments of functions within conditions. Only these recurse, at up to 5 KiB of
/// stack a level.
pub const MAX_NESTED_CONDITIONS: usize = 8;

/// 40 KiB for masks and computed values: enough for one word of rows at the first three limits at once. A deep tree or
/// a long formula makes do with fewer rows at a time.
pub const ARENA_WORDS: usize = 5120;
