//! Compiles a list of expressions into terms, of which a row must match one.

use super::alphabet::Alphabet;
use super::automaton::Automaton;
use super::classes::Classes;
use super::dialect::Options;
use super::expression::{Look, Node};
use super::landmarks::{FEW_LITERALS, Landmark, MOST_LIST_NODES, landmarks};
use super::literals::{Likes, equivalent_likes, prefixes};
use super::parse::{Reader, parse};
use crate::call::{Call, Result, Shared};
use crate::kernels::text::{Case, Kind, Syntax};

/// Up to this many expressions with landmarks each get their own search. More share a DFA, which reads every byte.
pub const MOST_APART: usize = 32;
/// The NFA states of the expressions that share a DFA.
const GROUP_STATES: usize = 48 << 10;
/// A repeat of a class with this many bytes can run over whole words and what lies between.
const GAP_BYTES: usize = 100;
/// The DFA of a union with this many gaps can have 2 to this power times the states of its parts.
const GROUP_GAPS: usize = 4;

/// A DFA's cache gets this much for each NFA state up to [`SMALL_CACHE_BYTES`], for the sake of expressions such as
/// `a.{20}b`, and then [`LARGE_CACHE_BYTES_PER_STATE`], for lists of words.
const SMALL_CACHE_BYTES_PER_STATE: usize = 128 << 10;
const SMALL_CACHE_BYTES: usize = 8 << 20;
const LARGE_CACHE_BYTES_PER_STATE: usize = 256;
/// The caches of a list shrink to fit this.
const LIST_CACHE_BYTES: usize = 64 << 20;

pub enum Term {
    /// A row matches any of them.
    Likes(Vec<Vec<u8>>, Syntax),
    /// A row that it accepts matches one of each list of `LIKE`s too.
    Automaton(Box<Automaton>, Vec<(Vec<Vec<u8>>, Syntax)>),
}

/// An expression, or some of its branches, that needs an automaton.
struct Part {
    node: Node,
    landmarks: Vec<Landmark>,
}

/// If there are several texts, a failure has the index of its own as its row.
pub fn compile(cx: &Call, name: &str, texts: &[&[u8]], options: Options) -> Result<Vec<Term>> {
    options.check(cx)?;
    let mut list = List {
        reader: cx.boxed(Reader::new(cx, options))?,
        terms: Vec::new(),
        parts: Vec::new(),
        nodes_left: MOST_LIST_NODES,
    };
    for (index, text) in texts.iter().enumerate() {
        list.add(text, texts.len() == 1).map_err(|failed| {
            let failed = cx.within(failed, format_args!("{name}"));
            if texts.len() > 1 { cx.blame(failed, index) } else { failed }
        })?;
    }
    let List { reader, mut terms, parts, nodes_left } = list;
    if parts.is_empty() {
        return Ok(terms);
    }
    let has_boundaries = parts.iter().any(|part| part.node.has_look(&[Look::WordBoundary, Look::NotWordBoundary]));
    let alphabet = Shared::new(cx, Alphabet::new(cx, reader.classes, options.dialect, has_boundaries)?)?;
    let parts = grouped(cx, &alphabet.classes, parts, nodes_left)?;
    let wanted: u64 = parts.iter().map(|part| cache_bytes(&part.node) as u64).sum();
    for Part { node, landmarks } in parts {
        let share = cache_bytes(&node) as u64 * wanted.min(LIST_CACHE_BYTES as u64) / wanted;
        let automaton = cx.boxed(Automaton::new(cx, &alphabet, &node, &landmarks, share as usize)?)?;
        let mut prefilters = cx.collect(prefixes(cx, &alphabet.classes, &node)?)?;
        for landmark in landmarks.iter().filter(|_| !automaton.keeps_to_an_end()) {
            if let Some(literals) = landmark.literals(cx)? {
                cx.push(&mut prefilters, literals)?;
            }
        }
        let on_bytes = |likes: Likes| (likes.patterns, Syntax { binary: true, ..syntax(options, likes.case) });
        cx.push(&mut terms, Term::Automaton(automaton, cx.collect(prefilters.into_iter().map(on_bytes))?))?;
    }
    Ok(terms)
}

fn cache_bytes(node: &Node) -> usize {
    let states = node.states();
    SMALL_CACHE_BYTES.min(states.saturating_mul(SMALL_CACHE_BYTES_PER_STATE)).max(states * LARGE_CACHE_BYTES_PER_STATE)
}

fn syntax(options: Options, case: Case) -> Syntax {
    Syntax { kind: Kind::Like, case, escape: Some('\\'), strict_escape: false, binary: options.binary }
}

struct List<'a> {
    reader: Box<Reader<'a>>,
    /// The expressions that need no automaton, in a term for each case rule.
    terms: Vec<Term>,
    parts: Vec<Part>,
    /// Those that may still be searched for landmarks.
    nodes_left: usize,
}

impl<'a> List<'a> {
    fn add(&mut self, text: &'a [u8], is_alone: bool) -> Result {
        let cx = self.reader.cx;
        let mut node = parse(&mut self.reader, text)?;
        node.trim();
        if let Some(likes) = equivalent_likes(cx, &self.reader.classes, &node)? {
            let is_one_search = is_alone
                && likes.patterns.len() > FEW_LITERALS
                && landmarks(cx, &self.reader.classes, &node, &mut self.nodes_left)?
                    .first()
                    .is_some_and(|best| best.is_whole);
            if !is_one_search {
                return self.add_likes(likes);
            }
        }
        self.reader.budget.spend_states(cx, node.states())?;
        let classes = &self.reader.classes;
        // Landmarks serve only the expressions that stay apart.
        let stays_apart = self.parts.len() <= MOST_APART || gaps(classes, &node) > 0;
        let found = if stays_apart { landmarks(cx, classes, &node, &mut self.nodes_left)? } else { Vec::new() };
        let is_too_much = found.is_empty() && (node.states() > GROUP_STATES || gaps(classes, &node) > GROUP_GAPS);
        match node {
            Node::Alternation(branches) if is_too_much => {
                branches.into_iter().try_for_each(|node| cx.push(&mut self.parts, Part { node, landmarks: Vec::new() }))
            }
            node => cx.push(&mut self.parts, Part { node, landmarks: found }),
        }
    }

    fn add_likes(&mut self, likes: Likes) -> Result {
        let cx = self.reader.cx;
        for term in &mut self.terms {
            if let Term::Likes(patterns, syntax) = term
                && syntax.case == likes.case
            {
                return likes.patterns.into_iter().try_for_each(|pattern| cx.push(patterns, pattern));
            }
        }
        cx.push(&mut self.terms, Term::Likes(likes.patterns, syntax(self.reader.options, likes.case)))
    }
}

/// The repeats in which a match can be under way for long, while others start.
fn gaps(classes: &Classes, node: &Node) -> usize {
    match node {
        Node::Repeat { body, max: None | Some(8..), .. } if body.extent(classes).bytes.len() >= GAP_BYTES => 1,
        _ => node.children().iter().map(|child| gaps(classes, child)).sum(),
    }
}

/// Joins the parts that are quicker in one DFA than apart.
fn grouped(cx: &Call, classes: &Classes, parts: Vec<Part>, mut nodes_left: usize) -> Result<Vec<Part>> {
    let are_few = parts.len() <= MOST_APART;
    let mut all = Vec::new();
    let mut groups = Vec::<Vec<Node>>::new();
    let mut group_states = 0;
    let mut group_gaps = 0;
    for part in parts {
        let (states, gaps) = (part.node.states(), gaps(classes, &part.node));
        if !part.landmarks.is_empty() && (are_few || gaps > 0) {
            cx.push(&mut all, part)?;
            continue;
        }
        if groups.is_empty() || group_states + states > GROUP_STATES || group_gaps + gaps > GROUP_GAPS {
            cx.push(&mut groups, Vec::new())?;
            (group_states, group_gaps) = (0, 0);
        }
        group_states += states + 2;
        group_gaps += gaps;
        cx.push(groups.last_mut().expect("one was added"), part.node)?;
    }
    for mut group in groups {
        let node = if group.len() == 1 { group.remove(0) } else { Node::Alternation(group) };
        cx.push(&mut all, Part { landmarks: landmarks(cx, classes, &node, &mut nodes_left)?, node })?;
    }
    Ok(all)
}

#[cfg(test)]
mod tests {
    use super::super::dialect::{Dialect, NEWEST_JDK};
    use super::*;

    /// Each term as its case rule, its `LIKE`s and its automaton.
    fn plan(dialect: Dialect, texts: &[&str]) -> String {
        let cx = Call::new(crate::simd::Backend::portable());
        let texts: Vec<_> = texts.iter().map(|text| text.as_bytes()).collect();
        let Ok(terms) = compile(&cx, "text", &texts, Options { dialect, case: Case::Sensitive, binary: false }) else {
            panic!("{texts:?} was refused")
        };
        let show = |likes: &[Vec<u8>], syntax: &Syntax| {
            format!(
                "{}{}",
                ["", "ascii ", "fold "][syntax.case as usize],
                String::from_utf8(likes.join(&b',')).unwrap()
            )
        };
        let describe = |term: &Term| match term {
            Term::Likes(likes, syntax) => show(likes, syntax),
            Term::Automaton(automaton, prefilters) => {
                let prefilters: String = prefilters.iter().map(|(likes, syntax)| show(likes, syntax) + " ").collect();
                prefilters + automaton.to_string().split(" of an NFA").next().unwrap()
            }
        };
        terms.iter().map(describe).collect::<Vec<_>>().join("; ")
    }

    #[test]
    fn an_expression_that_is_a_like_becomes_one() {
        let cases = [
            (".*a_b.*", r"%a\_b%"),
            ("^(GET|POST) /", "GET /%,POST /%"),
            (r"\.jpe?g$", "%.jpeg,%.jpg"),
            ("^abc$", "abc"),
            ("(?i)error|warn", "ascii %error%,%warn%"),
            ("(?i)москва", "fold %москва%"),
        ];
        for (text, expected) in cases {
            assert_eq!(plan(Dialect::Re2, &[text]), expected);
        }
        assert_eq!(plan(Dialect::Java(NEWEST_JDK), &[r"(?s)^a.*b\z"]), "a%b");
    }

    #[test]
    fn an_anchored_expression_gives_its_prefixes() {
        for text in [r"^(ab|cd)\w+/", r"^ab\d|^cd\s"] {
            assert!(plan(Dialect::Re2, &[text]).starts_with("ab%,cd% "), "{text}");
        }
    }

    #[test]
    fn a_rare_literal_is_searched_for_first() {
        assert_eq!(plan(Dialect::Re2, &[r"Chrome/3[0-2]\.\d+"]), "%Chrome/3% probes, then lazy DFA");
        assert_eq!(plan(Dialect::Re2, &[r"(?i)\bb_t\b"]), r"ascii %b\_t% probes, then lazy DFA");
        assert!(plan(Dialect::Re2, &["Linux.*Firefox"]).starts_with("%Firefox% %Linux% "));
        // A long s may stand for the s.
        assert!(plan(Dialect::Re2, &[r"(?i)\bjavascript\b"]).starts_with("ascii %cript% "));
    }

    #[test]
    fn a_few_expressions_stay_apart_and_many_share_a_dfa() {
        let texts = [r"\d{5}", "one", "three", r"\b\w\b", r"\b.\B"];
        assert_eq!(plan(Dialect::Re2, &texts), "%one%,%three%; probes, then lazy DFA; lazy DFA");
        let many: Vec<_> = (0..100).map(|number| format!(r"\bid{number}=\d")).chain(["ab.*cd".into()]).collect();
        let terms = plan(Dialect::Re2, &many.iter().map(String::as_str).collect::<Vec<_>>());
        assert_eq!(terms.matches("DFA").count(), 2, "{terms}");
    }
}
