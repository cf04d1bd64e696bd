//! Sorting the terms of a group by rank, without parting a term from its guards.

/// A term, known by `id`, and its place as written.
#[derive(Clone, Copy)]
pub struct Ranked {
    pub id: u32,
    pub written: u32,
    /// The lowest runs first.
    pub rank: f32,
    /// Whether it must stay behind all that were written before it, so that it sees no row that it wouldn't have.
    pub is_guarded: bool,
}

pub fn sort(terms: &mut [Ranked]) {
    if terms.iter().any(|term| term.is_guarded) {
        terms.sort_unstable_by_key(|term| term.written);
        let mut highest = 0.0;
        for term in terms.iter_mut() {
            highest = term.rank.max(highest);
            if term.is_guarded {
                term.rank = highest;
            }
        }
    }
    terms.sort_unstable_by(|a, b| a.rank.total_cmp(&b.rank).then(a.written.cmp(&b.written)));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_guarded_term_passes_later_terms_but_no_earlier_one() {
        let ranks = [(5.0, false), (1.0, true), (9.0, false), (2.0, false)];
        let ranked = |(id, (rank, is_guarded))| Ranked { id, written: id, rank, is_guarded };
        let mut terms: Vec<_> = (0..).zip(ranks).map(ranked).collect();
        sort(&mut terms);
        assert!(terms.iter().map(|term| term.id).eq([3, 0, 1, 2]));
    }
}
