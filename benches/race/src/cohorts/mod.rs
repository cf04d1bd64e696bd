//! The cases, in cohorts. `benches/report/cohorts.py` gives each its title.

mod clauses;
mod compact;
mod compare;
mod filters;
mod joins;
mod lists;
mod pages;
mod patterns;
mod regex;
mod scans;
mod search;
mod sets;

use crate::case::Cohort;

pub type Fill = fn(&mut Cohort);

pub fn all() -> Vec<(&'static str, Fill)> {
    [KERNELS, lists::COHORTS, scans::COHORTS, pages::COHORTS, clauses::COHORTS, regex::COHORTS, joins::COHORTS].concat()
}

const KERNELS: &[(&str, Fill)] = &[
    ("noise", compare::noise),
    ("compare", compare::vortex_comparisons),
    ("checked", compare::vortex_others),
    ("contains", search::contains),
    ("views", search::views_and_spans),
    ("like", patterns::like),
    ("affix", patterns::affixes_and_order),
    ("filter", filters::tpch),
    ("selection", patterns::selection),
    ("between", compare::between),
    ("in", sets::membership),
    ("compact", compact::compact),
    ("scaling", patterns::scaling),
    ("underscores", patterns::underscores),
    ("needles", search::many_needles),
    ("byte", search::one_string),
    ("searchers", search::searchers),
    ("wide-compare", compare::every_type),
    ("wide-shapes", compare::every_shape),
    ("wide-large", compare::larger_than_cache),
    ("wide-arithmetic", compare::arithmetic),
    ("wide-strings", search::unusual_text),
    ("wide-filter", filters::other_layouts),
];
