//! Compiles a list of expressions into terms, of which a row must match one.

use super::automaton::Automaton;
use super::dialect::Options;
use super::expression::Node;
use super::limits::{Budget, check_workspace};
use super::literals::{Likes, equivalent_likes, prefilter};
use super::parse::parse;
use super::word_marks::WordMarks;
use crate::call::{Call, Result, Shared};
use crate::kernels::text::{Case, Kind, Syntax};

/// Expressions share an automaton, and so a pass over the rows, while they have at most this many NFA states in all.
/// The DFA of a union can grow as the product of its parts'.
const GROUP_STATES: usize = 256;

/// A row matches a term if it matches any of `likes`, or there are none, and the automaton accepts it, or there is
/// none.
pub struct Term {
    pub likes: Vec<Vec<u8>>,
    pub syntax: Syntax,
    pub automaton: Option<Automaton>,
}

/// Expressions that wait to share an automaton.
#[derive(Default)]
struct Group {
    nodes: Vec<Node>,
    states: usize,
}

struct Compiler<'a> {
    cx: &'a Call,
    options: Options,
    budget: Budget,
    marks: Option<Shared<WordMarks>>,
    /// The expressions that need no automaton, in a term for each case rule.
    plain: Vec<Term>,
    automata: Vec<Term>,
    /// Those without a prefilter and those with, since one of the first kind would cost a group its prefilter.
    groups: [Group; 2],
}

/// The terms come cheapest first. If there are several texts, a failure has the index of its own as its row.
pub fn compile(cx: &Call, name: &str, texts: &[&[u8]], options: Options) -> Result<Vec<Term>> {
    options.check(cx)?;
    let mut compiler = Compiler {
        cx,
        options,
        budget: Budget::default(),
        marks: None,
        plain: Vec::new(),
        automata: Vec::new(),
        groups: Default::default(),
    };
    for (index, text) in texts.iter().enumerate() {
        compiler.add(text).map_err(|failed| {
            let failed = cx.within(failed, format_args!("{name}"));
            if texts.len() > 1 { cx.blame(failed, index) } else { failed }
        })?;
    }
    for group in std::mem::take(&mut compiler.groups) {
        compiler.add_group(group.nodes)?;
    }
    compiler.automata.sort_unstable_by_key(|term| term.likes.is_empty());
    cx.collect(compiler.plain.into_iter().chain(compiler.automata))
}

impl Compiler<'_> {
    fn add(&mut self, text: &[u8]) -> Result {
        let node = parse(self.cx, text, self.options, &mut self.budget)?.trimmed();
        if let Some(likes) = equivalent_likes(&node, self.options.encoding()) {
            return self.add_likes(likes);
        }
        let states = node.size(|_| 1);
        self.budget.spend_states(self.cx, states)?;
        let kind = usize::from(prefilter(&node, self.options.encoding()).is_some());
        if self.groups[kind].states + states > GROUP_STATES {
            let full = std::mem::take(&mut self.groups[kind]);
            self.add_group(full.nodes)?;
        }
        self.groups[kind].states += states + 1;
        self.cx.push(&mut self.groups[kind].nodes, node)
    }

    fn add_likes(&mut self, likes: Likes) -> Result {
        let syntax = self.syntax(likes.case);
        match self.plain.iter_mut().find(|term| term.syntax.case == likes.case) {
            Some(term) => likes.patterns.into_iter().try_for_each(|pattern| self.cx.push(&mut term.likes, pattern)),
            None => self.cx.push(&mut self.plain, Term { likes: likes.patterns, syntax, automaton: None }),
        }
    }

    fn add_group(&mut self, nodes: Vec<Node>) -> Result {
        let union = Node::Alternation(nodes);
        if union.children().len() > 1 && self.budget.allows_table() {
            let term = self.term(&union)?;
            if term.automaton.as_ref().is_some_and(Automaton::has_dfa) {
                return self.cx.push(&mut self.automata, term);
            }
        }
        for node in union.children() {
            let term = self.term(node)?;
            self.cx.push(&mut self.automata, term)?;
        }
        Ok(())
    }

    fn term(&mut self, node: &Node) -> Result<Term> {
        check_workspace(self.cx, 0)?;
        let encoding = self.options.encoding();
        let prefilter =
            prefilter(node, encoding).filter(|found| self.budget.spend_literals(found.likes.patterns.len()));
        let automaton = Automaton::new(self.cx, node, prefilter.as_ref(), encoding, &mut self.budget, &mut self.marks)?;
        let likes = prefilter.map_or(Likes { patterns: Vec::new(), case: Case::Sensitive }, |found| found.likes);
        Ok(Term { likes: likes.patterns, syntax: self.syntax(likes.case), automaton: Some(automaton) })
    }

    fn syntax(&self, case: Case) -> Syntax {
        Syntax { kind: Kind::Like, case, escape: Some('\\'), strict_escape: false, binary: self.options.binary }
    }
}

#[cfg(test)]
mod tests {
    use super::super::dialect::Dialect;
    use super::*;

    /// Each term as its case rule, its `LIKE`s and its kind of automaton.
    fn plan(dialect: Dialect, texts: &[&str]) -> String {
        let cx = Call::new(crate::simd::Backend::portable());
        let texts: Vec<_> = texts.iter().map(|text| text.as_bytes()).collect();
        let Ok(terms) = compile(&cx, "text", &texts, Options { dialect, case: Case::Sensitive, binary: false }) else {
            panic!("{texts:?} was refused")
        };
        let describe = |term: &Term| {
            let case = ["", "ascii ", "fold "][term.syntax.case as usize];
            let likes = String::from_utf8(term.likes.join(&b',')).unwrap();
            let automaton = term.automaton.as_ref().map_or(String::new(), |automaton| format!(" {automaton}"));
            format!("{case}{likes}{}", automaton.replace(char::is_numeric, "").replace(" of  states", ""))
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
        assert_eq!(plan(Dialect::Java, &[r"(?s)^a.*b\z"]), "a%b");
    }

    #[test]
    fn other_expressions_get_a_prefilter_and_the_best_automaton_that_fits() {
        let cases = [
            (r"Chrome/3[0-2]\.\d+", "%Chrome/3% DFA"),
            (r"\b(alpha\d|beta\s)", "%alpha%,%beta% DFA"),
            (r"^/api/\w+/", "/api/% DFA"),
            (r"(GET|PUT) /\S* HTTP", "%GET /% HTTP%,%PUT /% HTTP% DFA"),
            ("[a-z]{12,}", " DFA"),
            (r"\pL{20}", " DFA over characters"),
            (r"[a-m]\w{40}\d", " NFA"),
        ];
        for (text, expected) in cases {
            assert_eq!(plan(Dialect::Re2, &[text]), expected);
        }
    }

    #[test]
    fn a_list_shares_its_passes() {
        let texts = [r"\d{5}", "one", r"two\d", "three", r"four\d", r"\s\s"];
        assert_eq!(plan(Dialect::Re2, &texts), "%one%,%three%; %four%,%two% DFA;  DFA");
    }
}
