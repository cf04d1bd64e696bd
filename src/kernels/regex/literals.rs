//! Finds the `LIKE`s that an expression amounts to, or else the literals of which every match holds one.
//!
//! `^(GET|POST) /` is `GET /%` or `POST /%`. `Chrome/3[0-2]\.\d` is no such list, but a match must hold `Chrome/3`,
//! or one of `0.`, `1.` and `2.`, and so on. Of these the cheapest is taken, by a rough model: each literal costs a
//! scan, and each row that holds one costs a run of the automaton. The model can be wrong about the text, so where
//! an expression has literals on both sides of a gap, as `GET /\S* HTTP` does, the `LIKE`s ask for both.

use super::dialect::Encoding;
use super::expression::{Node, holds};
use super::named_classes::everything;
use crate::kernels::text::Case;
use regex_syntax::hir::{ClassUnicode, Look};

/// A class is written out if it has at most this many members, counting the cases of a letter as one.
const MOST_MEMBERS: usize = 4;
/// No letter has more cases.
const MOST_CASES: usize = 4;
/// Choices multiply only up to this many literals. One long list of words has no limit.
const MOST_COMBINATIONS: usize = 12;
/// Asking for the literals across a gap as well may take up to this many `LIKE`s.
const MOST_JOINED: usize = 4;
/// The most items in a required literal, and the most rounds of a repeat that are written out.
const LONGEST_RUN: usize = 32;

/// Costs are in scans for one literal. On the race's `regex` cohort, a row in the automaton takes about ten.
const AUTOMATON_COST: f64 = 10.0;
/// A long list of literals is searched by an automaton of its own, which is a little quicker.
const LIST_COST: f64 = 7.0;
/// The places in a typical row where a literal might start.
const ROW_SIZE: f64 = 100.0;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Token {
    Start,
    End,
    Character(char),
    /// `(?s).*`
    Anything,
}

impl Token {
    /// A guess at the chance that it follows the token before. Text repeats itself, so these are well above the
    /// frequencies of single characters.
    fn chance(self) -> f64 {
        match self {
            Self::Anything => 1.0,
            Self::Character(' ') => 0.3,
            Self::Character('a'..='z' | '0'..='9' | '.' | '/') => 0.15,
            Self::Character(_) => 0.05,
            Self::Start | Self::End => 1.0 / ROW_SIZE,
        }
    }
}

/// Alternatives, each a run of tokens.
type Choices = Vec<Vec<Token>>;

/// `LIKE` patterns whose escape is a backslash.
pub struct Likes {
    pub patterns: Vec<Vec<u8>>,
    pub case: Case,
}

/// What a row needs if it is to match.
pub struct Prefilter {
    pub likes: Likes,
    /// The literals as plain bytes, without their anchors.
    pub needles: Vec<Vec<u8>>,
    /// The most bytes of a match that come before its literal, if there is a bound.
    pub lead: Option<usize>,
}

struct Candidate {
    choices: Choices,
    lead: Option<usize>,
    cost: f64,
}

/// Writes expressions out under one case rule.
#[derive(Clone, Copy)]
struct Speller {
    case: Case,
    encoding: Encoding,
    /// Bounds what is written out for any node.
    most_tokens: usize,
    allows_gaps: bool,
}

/// From the quickest case rule to the slowest.
fn spellers(node: &Node, encoding: Encoding, allows_gaps: bool) -> impl Iterator<Item = Speller> {
    let mut nodes = 0;
    node.any(&mut |_| {
        nodes += 1;
        false
    });
    let most_tokens = MOST_COMBINATIONS * nodes + LONGEST_RUN;
    let cases = [Case::Sensitive, Case::Ascii, Case::Fold].into_iter();
    cases.filter(move |&case| case != Case::Fold || encoding == Encoding::Utf8).map(move |case| Speller {
        case,
        encoding,
        most_tokens,
        allows_gaps,
    })
}

/// The fewest `LIKE`s that match just the rows that `node` does.
pub fn equivalent_likes(node: &Node, encoding: Encoding) -> Option<Likes> {
    // RE2's `.*` stops at invalid UTF-8, and `%` does not.
    let spellers = spellers(node, encoding, encoding != Encoding::Utf8);
    spellers.filter_map(|speller| speller.likes(&speller.spell(node)?)).min_by_key(|likes| likes.patterns.len())
}

/// `None` if running the automaton on every row looks cheaper.
pub fn prefilter(node: &Node, encoding: Encoding) -> Option<Prefilter> {
    let candidates = spellers(node, encoding, false).filter_map(|speller| Some((speller, speller.required(node)?)));
    let (speller, best) = candidates.min_by(|(_, one), (_, other)| one.cost.total_cmp(&other.cost))?;
    let needles = best.choices.iter().map(|tokens| speller.needle(tokens)).collect();
    let joined = speller.across_a_gap(node, best.cost).and_then(|choices| speller.likes(&choices));
    let likes = joined.or_else(|| speller.likes(&best.choices))?;
    (best.cost < AUTOMATON_COST).then_some(Prefilter { likes, needles, lead: best.lead })
}

fn chance(choices: &Choices) -> f64 {
    choices.iter().map(|tokens| tokens.iter().map(|token| token.chance()).product::<f64>()).sum()
}

fn cost(literals: usize, chance: f64) -> f64 {
    (literals as f64).min(LIST_COST) + AUTOMATON_COST * (ROW_SIZE * chance).min(1.0)
}

fn may_multiply(left: usize, right: usize) -> bool {
    left <= 1 || right <= 1 || left * right <= MOST_COMBINATIONS
}

impl Speller {
    /// Everything that `node` matches, if that is a short list.
    fn spell(self, node: &Node) -> Option<Choices> {
        match node {
            Node::Class(class) => self.members(class),
            Node::Look(Look::Start) => Some(vec![vec![Token::Start]]),
            Node::Look(Look::End) => Some(vec![vec![Token::End]]),
            Node::Look(_) => None,
            Node::Repeat { body, min: 0, max: None } => {
                (self.allows_gaps && **body == Node::Class(everything())).then(|| vec![vec![Token::Anything]])
            }
            Node::Repeat { body, min, max } => {
                let max = max.filter(|&max| max as usize <= LONGEST_RUN)?;
                let body = self.spell(body)?;
                let counts = (*min..=max).map(|count| self.join((0..count).map(|_| Some(body.clone()))));
                self.gather(counts)
            }
            Node::Sequence(items) => self.join(items.iter().map(|item| self.spell(item))),
            Node::Alternation(branches) => self.gather(branches.iter().map(|branch| self.spell(branch))),
        }
    }

    /// One character for each set of cases, if the class is made of a few whole sets.
    fn members(self, class: &ClassUnicode) -> Option<Choices> {
        let mut members = Vec::new();
        for range in class.iter() {
            if members.len() + range.len() > MOST_MEMBERS * MOST_CASES {
                return None;
            }
            members.extend(range.start()..=range.end());
        }
        let mut choices = Choices::new();
        for member in members {
            let folded = self.case.fold(member.into());
            let is_whole = self.case.variants(folded).chain([folded]).all(|case| holds(class.ranges(), case));
            let has_one_spelling = match self.encoding {
                Encoding::Utf8 => true,
                Encoding::LossyUtf8 => member != char::REPLACEMENT_CHARACTER,
                Encoding::Latin1 => member <= '\u{FF}',
            };
            if !is_whole || !has_one_spelling {
                return None;
            }
            if folded == u32::from(member) {
                choices.push(vec![Token::Character(member)]);
            }
        }
        (1..=MOST_MEMBERS).contains(&choices.len()).then_some(choices)
    }

    /// Any of the parts.
    fn gather(self, parts: impl Iterator<Item = Option<Choices>>) -> Option<Choices> {
        let mut all = Choices::new();
        let mut tokens = 0;
        for part in parts {
            let part = part?;
            tokens += part.iter().map(|choice| choice.len() + 1).sum::<usize>();
            if tokens > self.most_tokens {
                return None;
            }
            all.extend(part);
        }
        Some(all)
    }

    /// Each of the parts in turn.
    fn join(self, parts: impl Iterator<Item = Option<Choices>>) -> Option<Choices> {
        let mut heads: Choices = vec![Vec::new()];
        let mut tokens = 0;
        for tails in parts {
            let tails = tails?;
            tokens = tokens * tails.len() + heads.len() * tails.iter().map(Vec::len).sum::<usize>();
            if !may_multiply(heads.len(), tails.len()) || tokens > self.most_tokens {
                return None;
            }
            if let [tail] = &tails[..] {
                heads.iter_mut().for_each(|head| head.extend(tail));
            } else {
                heads = heads.iter().flat_map(|head| tails.iter().map(|tail| [&head[..], tail].concat())).collect();
            }
        }
        Some(heads)
    }

    /// The cheapest list of which every match of `node` holds one.
    fn required(self, node: &Node) -> Option<Candidate> {
        match node {
            Node::Class(_) | Node::Look(_) => self.best_run(std::slice::from_ref(node)),
            Node::Repeat { min: 0, .. } => None,
            Node::Repeat { body, .. } => self.required(body),
            Node::Sequence(items) => self.required_in(items),
            Node::Alternation(branches) => {
                let parts = branches.iter().map(|branch| self.required(branch)).collect::<Option<Vec<_>>>()?;
                let lead = parts.iter().try_fold(0, |most, part| Some(part.lead?.max(most)));
                let choices = self.gather(parts.into_iter().map(|part| Some(part.choices)))?;
                Some(Candidate { cost: cost(choices.len(), chance(&choices)), choices, lead })
            }
        }
    }

    /// The same for a sequence of `items`.
    fn required_in(self, items: &[Node]) -> Option<Candidate> {
        let mut best = self.best_run(items);
        let mut lead = Some(0);
        for item in items {
            if !item.children().is_empty()
                && let Some(inner) = self.required(item)
                && best.as_ref().is_none_or(|best| inner.cost < best.cost)
            {
                best = Some(Candidate { lead: add(lead, inner.lead), ..inner });
            }
            lead = add(lead, item.longest_match());
        }
        best
    }

    /// The two cheapest lists that items of no bounded length keep apart, in their order and with a gap between. `None`
    /// unless one of them is as cheap as `least_cost`, and the other is worth a search too.
    fn across_a_gap(self, node: &Node, least_cost: f64) -> Option<Choices> {
        let Node::Sequence(items) = node else { return None };
        let stretches = items.split(|item| item.longest_match().is_none());
        let mut lists: Vec<_> = stretches.filter_map(|stretch| self.required_in(stretch)).enumerate().collect();
        lists.sort_by(|(_, one), (_, other)| one.cost.total_cmp(&other.cost));
        let [(best_place, best), (next_place, next), ..] = &lists[..] else { return None };
        if best.cost > least_cost
            || next.cost >= AUTOMATON_COST
            || best.choices.len() * next.choices.len() > MOST_JOINED
        {
            return None;
        }
        let (front, back) = if best_place < next_place { (best, next) } else { (next, best) };
        let parts = [front.choices.clone(), vec![vec![Token::Anything]], back.choices.clone()];
        self.join(parts.into_iter().map(Some))
    }

    /// The cheapest run of neighbours that can all be written out.
    fn best_run(self, items: &[Node]) -> Option<Candidate> {
        let measure = |item| self.spell(item).map(|choices| (choices.len(), chance(&choices)));
        let measures: Vec<_> = items.iter().map(measure).collect();
        let mut best = None;
        for start in 0..items.len() {
            let mut run_count = 1;
            let mut run_chance = 1.0;
            for (last, measure) in measures.iter().enumerate().skip(start).take(LONGEST_RUN) {
                let Some((count, chance)) = measure.filter(|&(count, _)| may_multiply(run_count, count)) else { break };
                run_count *= count;
                run_chance *= chance;
                let cost = cost(run_count, run_chance);
                if best.as_ref().is_none_or(|(least, _)| cost < *least) {
                    best = Some((cost, start..=last));
                }
            }
        }
        let (cost, run) = best?;
        let lead = items[..*run.start()].iter().map(Node::longest_match).fold(Some(0), add);
        Some(Candidate { choices: self.join(items[run].iter().map(|item| self.spell(item)))?, lead, cost })
    }

    fn push(self, bytes: &mut Vec<u8>, character: char) {
        match self.encoding {
            Encoding::Latin1 => bytes.push(character as u8),
            _ => bytes.extend(character.encode_utf8(&mut [0; 4]).as_bytes()),
        }
    }

    fn needle(self, tokens: &[Token]) -> Vec<u8> {
        let mut needle = Vec::new();
        for token in tokens {
            if let Token::Character(character) = *token {
                self.push(&mut needle, character);
            }
        }
        needle
    }

    /// `None` if an anchor stands in the middle of a choice.
    fn likes(self, choices: &Choices) -> Option<Likes> {
        let like = |tokens: &Vec<Token>| {
            let after_start = tokens.strip_prefix(&[Token::Start]);
            let rest = after_start.unwrap_or(tokens);
            let before_end = rest.strip_suffix(&[Token::End]);
            let mut pattern = Vec::from_iter(after_start.is_none().then_some(b'%'));
            for token in before_end.unwrap_or(rest) {
                match *token {
                    Token::Character(special @ ('%' | '_' | '\\')) => pattern.extend([b'\\', special as u8]),
                    Token::Character(character) => self.push(&mut pattern, character),
                    Token::Anything => pattern.push(b'%'),
                    Token::Start | Token::End => return None,
                }
            }
            pattern.extend(before_end.is_none().then_some(b'%'));
            Some(pattern)
        };
        let mut patterns = choices.iter().map(like).collect::<Option<Vec<_>>>()?;
        patterns.sort_unstable();
        patterns.dedup();
        Some(Likes { patterns, case: self.case })
    }
}

/// The sum of two bounds, either of which may be missing.
fn add(one: Option<usize>, other: Option<usize>) -> Option<usize> {
    one?.checked_add(other?)
}
