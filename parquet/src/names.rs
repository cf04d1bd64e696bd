//! Finding a column by a name as people type it.

use crate::error::{Result, fail};

/// An unknown name's error offers this many others.
const SUGGESTIONS: usize = 3;

/// The candidate whose name is `wanted`, or else the only one whose name differs from it in the case of ASCII letters.
pub fn find<T>(wanted: &str, candidates: impl Iterator<Item = (String, T)>) -> Result<T> {
    let (mut alike, others): (Vec<_>, Vec<_>) = candidates.partition(|(name, _)| name.eq_ignore_ascii_case(wanted));
    if alike.iter().any(|(name, _)| name == wanted) {
        alike.retain(|(name, _)| name == wanted);
    }
    match alike.len() {
        0 => fail!(Argument, "there is no column {wanted:?}{}", nearest(wanted, others.iter().map(|(name, _)| name))),
        1 => Ok(alike.remove(0).1),
        count => fail!(Argument, "the name {wanted:?} is ambiguous: {count} columns have it"),
    }
}

fn nearest<'n>(wanted: &str, names: impl Iterator<Item = &'n String>) -> String {
    // Comparing takes time for each pair of characters.
    let folded = |name: &str| name.chars().take(100).collect::<String>().to_lowercase();
    let wanted = folded(wanted);
    // A name that holds the wanted one comes first, as `client_ip` does for `ip`.
    let score = |name: &str| f64::from(u8::from(name.contains(&wanted))) + strsim::jaro_winkler(&wanted, name);
    let mut scored: Vec<_> = names.map(|name| (score(&folded(name)), name)).collect();
    scored.sort_by(|(score, _), (other, _)| other.total_cmp(score));
    let nearest: Vec<_> = scored.iter().take(SUGGESTIONS).map(|(_, name)| format!("{name:?}")).collect();
    if nearest.is_empty() { String::new() } else { format!("; the nearest are {}", nearest.join(", ")) }
}
