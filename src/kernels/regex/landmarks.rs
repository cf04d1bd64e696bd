//! Finds landmarks: stretches of bytes of which every match holds one.
//!
//! A stretch gives a set of bytes for each of its places. `\b\d{3}-\d{2}\w+` has one of seven places. In
//! `(GET|PUT) /\S* HTTP`, the gap parts two landmarks, and the first is a choice of two stretches.
//!
//! The expression is walked from left to right, adding to the stretches that are open. A part whose size can vary ends
//! them. Of the landmarks found, the cheapest are taken, by a rough model of text: each stretch costs a scan, and each
//! row that holds one costs a run of the automaton. A wrong guess costs only time.

use super::byte_set::ByteSet;
use super::classes::{ClassId, Classes, Extent, count, members};
use super::encoding::{Encoding, FIRST_OF_SIZE};
use super::expression::Node;
use super::literals::Likes;
use crate::call::{Call, Result};
use crate::kernels::text::Case;

/// The most places in a stretch.
pub const LONGEST_STRETCH: usize = 64;
/// Scanning for more stretches than this takes longer than the DFA does.
const MOST_STRETCHES: usize = 48;
/// Up to this many literals, a pass of `kernels::text` for each is quicker than probes for them all. It reads whole
/// buffers with no regard to rows, and learns which bytes are rare.
pub const FEW_LITERALS: usize = 3;
/// Choices multiply only up to this many stretches. A plain list of words may have [`MOST_STRETCHES`].
const MOST_COMBINATIONS: usize = 8;
/// A further landmark only spares the automaton some rows.
const MOST_LANDMARKS: usize = 3;
/// A class with this few members of another size than its first is spelt as if it had none, as `(?i)k` is in spite of
/// the Kelvin sign. One more stretch stands for all such members.
const MOST_STRAYS: usize = 2;
/// A class with more members past ASCII is taken for any run of their bytes.
const MOST_SPELT_MEMBERS: usize = 128;
/// Only so much of an expression is looked at, and of a list, which bounds the time of compiling.
const MOST_NODES: usize = 2000;
pub const MOST_LIST_NODES: usize = 64 << 10;

/// Costs are in scans for one stretch. On the race's `expressions` cohort, a row in the DFA takes about so many.
const AUTOMATON_COST: f32 = 30.0;
/// Past the first few, stretches share a scan, and each adds only so much.
const SHARED_SCAN_COST: f32 = 2.5;
const SHARING_COST: f32 = 0.1;
/// The places in a typical row where a stretch might start.
const ROW_SIZE: f32 = 100.0;
/// However long a stretch is, it may be common, as ` HTTP/1.` is in a log.
const LEAST_FOUND: f32 = 0.1;
/// A literal that starts at more of the places than this is not worth a search of its own.
const GREATEST_LITERAL_CHANCE: f32 = 0.01;
/// Stretches that start at more of the places than this are not worth finding.
const GREATEST_CHANCE: f32 = 0.1;

pub type Stretch = Vec<ByteSet>;

/// The members of classes that the stretches leave out. A match with one may hold no stretch.
#[derive(Clone, Copy, Default)]
pub struct Strays {
    /// Their first two bytes.
    pub starts: [ByteSet; 2],
    /// The bytes of the places that they may stand in for.
    replaced: ByteSet,
}

impl Strays {
    pub fn is_empty(self) -> bool {
        self.starts[0] == ByteSet::EMPTY
    }

    fn or(self, other: Self) -> Self {
        let starts = [self.starts[0] | other.starts[0], self.starts[1] | other.starts[1]];
        Self { starts, replaced: self.replaced | other.replaced }
    }
}

pub struct Landmark {
    /// None is empty.
    pub stretches: Vec<Stretch>,
    /// Bounds what comes before it in a match.
    pub lead: Extent,
    /// A row that holds any of the stretches matches.
    pub is_whole: bool,
    pub strays: Strays,
    /// Where it ends in the shortest match.
    end: usize,
}

impl Landmark {
    fn chance(&self) -> f32 {
        self.stretches.iter().map(|stretch| chance_of_all(stretch)).sum()
    }

    /// Roughly the scans that a row takes, with its share of the automaton.
    pub fn cost(&self) -> f32 {
        let found = if self.is_whole { 0.0 } else { LEAST_FOUND + ROW_SIZE * self.chance() };
        let stretches = self.stretches.len() as f32;
        stretches.min(SHARED_SCAN_COST + SHARING_COST * stretches) + AUTOMATON_COST * found / (1.0 + found)
    }

    /// For each stretch, a `LIKE` on bytes for its rarest literal. `None` unless they are few, and each is rare.
    pub fn literals(&self, cx: &Call) -> Result<Option<Likes>> {
        if self.stretches.len() > FEW_LITERALS {
            return Ok(None);
        }
        let is_literal =
            |set: &ByteSet| set.len() <= 2 && set.bounds().is_some_and(|(a, b)| a.eq_ignore_ascii_case(&b));
        let is_replaced = |set: &ByteSet| set.iter().any(|byte| self.strays.replaced.contains(byte));
        let mut likes = Likes { patterns: Vec::new(), case: Case::Sensitive };
        for stretch in &self.stretches {
            let runs = stretch.split(|set| !is_literal(set) || is_replaced(set)).map(|run| (chance_of_all(run), run));
            let Some((..=GREATEST_LITERAL_CHANCE, run)) = runs.min_by(|one, other| one.0.total_cmp(&other.0)) else {
                return Ok(None);
            };
            let mut pattern = cx.copied(b"%")?;
            for byte in run.iter().filter_map(|set| set.iter().last()) {
                let escaped = [b'\\', byte];
                cx.extend(&mut pattern, if b"%_\\".contains(&byte) { &escaped } else { &escaped[1..] })?;
            }
            cx.push(&mut pattern, b'%')?;
            cx.push(&mut likes.patterns, pattern)?;
            if run.iter().any(|set| set.len() > 1) {
                likes.case = Case::Ascii;
            }
        }
        Ok(Some(likes))
    }

    fn is_worth_finding(&self) -> bool {
        self.is_whole || self.chance() <= GREATEST_CHANCE
    }

    fn overlaps(&self, other: &Self) -> bool {
        self.lead.least < other.end && other.lead.least < self.end
    }
}

/// A guess at the chance that the next byte of text is in `set`, given that those before it fitted a stretch.
pub fn chance(set: ByteSet) -> f32 {
    let frequency = |byte: u8| match byte {
        b' ' => 0.12,
        b'e' | b't' | b'a' | b'o' | b'i' | b'n' | b's' | b'r' => 0.045,
        b'0'..=b'2' | b'.' | b'/' => 0.03,
        b'j' | b'q' | b'x' | b'z' => 0.003,
        b'a'..=b'z' | b'3'..=b'9' | b'"' | b',' | b':' => 0.012,
        b'-' | b'_' | b'(' | b')' | b';' => 0.006,
        b'A'..=b'Z' => 0.003,
        ..0x80 => 0.001,
        // An expression that spells these out is meant for text that is full of them.
        _ if set.len() > 64 => 0.002,
        0x80..=0xBF => 0.01,
        0xC0.. => 0.1,
    };
    let frequency = set.iter().map(frequency).sum::<f32>().min(0.98);
    // Text repeats itself, so the chance is well above the frequency: this is its power of 3/4.
    (frequency * frequency.sqrt()).sqrt()
}

fn chance_of_all(places: &[ByteSet]) -> f32 {
    places.chunk_by(PartialEq::eq).map(|run| chance(run[0]).powi(run.len() as i32)).product()
}

/// The cheapest first. Every match holds each of them. `nodes_left` is the list's.
pub fn landmarks(cx: &Call, classes: &Classes, node: &Node, nodes_left: &mut usize) -> Result<Vec<Landmark>> {
    let mut found = Vec::new();
    for multiplies in [true, false] {
        let mut walk = Walk::new(cx, classes, multiplies, MOST_NODES.min(*nodes_left))?;
        walk.add(node)?;
        *nodes_left -= MOST_NODES.min(*nodes_left) - walk.nodes_left;
        walk.offer(walk.is_unbroken && walk.is_exact)?;
        for landmark in walk.found.into_iter().filter(|landmark| landmark.is_worth_finding()) {
            cx.push(&mut found, (landmark.cost(), landmark))?;
        }
    }
    let mut chosen = Vec::<Landmark>::new();
    while chosen.len() < MOST_LANDMARKS
        && let Some(best) = (0..found.len()).min_by(|&one, &other| found[one].0.total_cmp(&found[other].0))
    {
        let (_, best) = found.swap_remove(best);
        found.retain(|(_, other)| {
            !best.is_whole && !other.overlaps(&best) && other.stretches.len() <= MOST_COMBINATIONS
        });
        cx.push(&mut chosen, best)?;
    }
    Ok(chosen)
}

/// The bytes of a class, if all but a few members have one size.
struct Spelling {
    places: [ByteSet; 4],
    size: usize,
    /// Any bytes from those sets spell a member.
    is_exact: bool,
    strays: Strays,
}

fn spell(classes: &Classes, class: ClassId) -> Option<Spelling> {
    let Extent { bytes, least: size, most } = classes.extent(class);
    let mut spelling = Spelling { places: [bytes; 4], size, is_exact: true, strays: Strays::default() };
    if classes.matches_invalid(class) {
        return None;
    }
    if most == 1 || classes.encoding == Encoding::Latin1 {
        return Some(spelling);
    }
    let spans = classes.spans(class);
    if spans.len() > MOST_SPELT_MEMBERS || count(spans) > MOST_SPELT_MEMBERS {
        return None;
    }
    let strays = members(spans).filter(|&code| code >= FIRST_OF_SIZE[size]).count();
    spelling.places = [ByteSet::EMPTY; 4];
    for (bytes, own_size) in members(spans).map(|code| classes.encoding.encode(code)) {
        let places = if own_size == size { &mut spelling.places[..size] } else { &mut spelling.strays.starts };
        places.iter_mut().zip(bytes).for_each(|(place, byte)| place.insert(byte));
    }
    if strays > 0 {
        spelling.strays.replaced = spelling.places.into_iter().fold(ByteSet::EMPTY, |all, place| all | place);
    }
    spelling.is_exact =
        spelling.places[..size].iter().map(|place| place.len()).product::<usize>() == count(spans) - strays;
    (strays <= MOST_STRAYS).then_some(spelling)
}

fn longest(stretches: &[Stretch]) -> usize {
    stretches.iter().map(Vec::len).max().unwrap_or(0)
}

/// Joins it with one that differs in a single place, if there is one: `4\d\d|5\d\d` is `[45]\d\d`.
fn add_stretch(cx: &Call, stretches: &mut Vec<Stretch>, new: &[ByteSet]) -> Result {
    let is_near =
        |old: &Stretch| old.len() == new.len() && old.iter().zip(new).filter(|(a, b)| a != b).nth(1).is_none();
    let Some(near) = stretches.iter_mut().take(MOST_STRETCHES).find(|old| is_near(old)) else {
        return cx.push(stretches, cx.copied(new)?);
    };
    near.iter_mut().zip(new).for_each(|(place, &set)| *place = *place | set);
    Ok(())
}

struct Walk<'a> {
    cx: &'a Call,
    classes: &'a Classes,
    /// Whether an alternation multiplies the open stretches, or ends them. Either may give the cheaper landmark.
    multiplies: bool,
    nodes_left: usize,
    /// The text so far ends with one of these. There is at least one, and it may be empty.
    open: Vec<Stretch>,
    strays: Strays,
    /// What comes before the open stretches, and what comes before the next node.
    lead: Extent,
    passed: Extent,
    /// The open stretches go back to the start of the walk.
    is_unbroken: bool,
    /// Nothing that was walked asks for more than its stretches do.
    is_exact: bool,
    found: Vec<Landmark>,
}

impl<'a> Walk<'a> {
    fn new(cx: &'a Call, classes: &'a Classes, multiplies: bool, nodes_left: usize) -> Result<Self> {
        Ok(Self {
            cx,
            classes,
            multiplies,
            nodes_left,
            open: cx.collect([Stretch::new()])?,
            strays: Strays::default(),
            lead: Extent::EMPTY,
            passed: Extent::EMPTY,
            is_unbroken: true,
            is_exact: true,
            found: Vec::new(),
        })
    }

    fn add(&mut self, node: &Node) -> Result {
        if self.nodes_left == 0 {
            return self.skip(Extent { bytes: ByteSet::of(0..=u8::MAX), least: 0, most: usize::MAX });
        }
        self.nodes_left -= 1;
        match node {
            Node::Class(class) => self.add_class(*class, 1, Some(1)),
            Node::Look(_) => {
                self.is_exact = false;
                Ok(())
            }
            // One more than is left, so that running out is seen.
            Node::Sequence(items) => items.iter().take(self.nodes_left + 1).try_for_each(|item| self.add(item)),
            Node::Alternation(branches) if branches.len() <= MOST_STRETCHES => self.add_choice(node, branches, false),
            Node::Alternation(_) => self.add_blurred(node),
            Node::Repeat { body, min: 0, max: Some(1) } => self.add_choice(node, std::slice::from_ref(body), true),
            Node::Repeat { body, min, max } => match **body {
                Node::Class(class) => self.add_class(class, *min, *max),
                _ => self.add_repeat(body, *min, *max),
            },
        }
    }

    #[inline(never)]
    fn add_class(&mut self, class: ClassId, min: u32, max: Option<u32>) -> Result {
        let extent = self.classes.extent(class).repeated(min, max);
        let Some(Spelling { places, size, is_exact, strays }) = spell(self.classes, class) else {
            self.is_exact = false;
            return self.add_run(&[extent.bytes], extent, extent.least == extent.most, Strays::default());
        };
        self.is_exact &= is_exact;
        self.add_run(&places[..size], extent, max == Some(min), strays)
    }

    /// Takes `node` for any run of the bytes that it can match.
    #[inline(never)]
    fn add_blurred(&mut self, node: &Node) -> Result {
        let extent = node.extent(self.classes);
        self.is_exact = false;
        self.add_run(&[extent.bytes], extent, extent.least == extent.most, Strays::default())
    }

    /// Adds text that is `unit` over and over. Unless its size `is_fixed`, its least size both ends the open stretches
    /// and starts the next.
    fn add_run(&mut self, unit: &[ByteSet], extent: Extent, is_fixed: bool, strays: Strays) -> Result {
        let run = || unit.iter().copied().cycle().take(extent.least.min(LONGEST_STRETCH / unit.len() * unit.len()));
        let longest = longest(&self.open);
        for stretch in &mut self.open {
            run().take(LONGEST_STRETCH - stretch.len()).try_for_each(|place| self.cx.push(stretch, place))?;
        }
        self.strays = self.strays.or(strays);
        self.passed = self.passed.then(extent);
        if is_fixed && longest.saturating_add(extent.least) <= LONGEST_STRETCH {
            return Ok(());
        }
        self.skip(Extent::EMPTY)?;
        self.open[0] = self.cx.collect(run())?;
        self.strays = strays;
        self.lead.least -= self.open[0].len();
        if self.lead.most != usize::MAX {
            self.lead.most -= self.open[0].len();
        }
        Ok(())
    }

    /// A repeat of a group. Its first rounds are written out, and the whole is also a run of the group's bytes.
    #[inline(never)]
    fn add_repeat(&mut self, body: &Node, min: u32, max: Option<u32>) -> Result {
        let round = body.extent(self.classes);
        let whole = round.repeated(min, max);
        let run = self.cx.filled(whole.bytes, whole.least.min(LONGEST_STRETCH))?;
        if !run.is_empty() {
            let stretches = self.cx.collect([run])?;
            let end = self.passed.then(whole).least;
            let landmark = Landmark { stretches, lead: self.passed, is_whole: false, strays: Strays::default(), end };
            self.cx.push(&mut self.found, landmark)?;
        }
        let mut written = 0;
        while written < min && self.nodes_left > 0 && (written as usize) < LONGEST_STRETCH {
            self.add(body)?;
            written += 1;
        }
        if max == Some(written) {
            Ok(())
        } else {
            self.skip(round.repeated(min - written, max.map(|max| max - written)))
        }
    }

    /// `node` is any of `branches`, or else nothing if it `is_optional`.
    #[inline(never)]
    fn add_choice(&mut self, node: &Node, branches: &[Node], is_optional: bool) -> Result {
        let mut walks = Vec::new();
        self.cx.reserve(&mut walks, branches.len())?;
        for branch in branches {
            let walk = self.start_branch(&mut walks)?;
            walk.add(branch)?;
            self.nodes_left = walk.nodes_left;
        }
        self.join(node, walks, is_optional)
    }

    /// Apart from [`Walk::add_choice`], whose frame is on the stack once for each level of nesting.
    #[inline(never)]
    fn start_branch<'w>(&self, walks: &'w mut Vec<Self>) -> Result<&'w mut Self> {
        self.cx.push(walks, Self::new(self.cx, self.classes, self.multiplies, self.nodes_left)?)?;
        Ok(walks.last_mut().expect("it was just added"))
    }

    #[inline(never)]
    fn join(&mut self, node: &Node, mut branches: Vec<Self>, is_optional: bool) -> Result {
        if !is_optional {
            self.offer_one_of(&mut branches, node.extent(self.classes))?;
        }
        let mut tails = Vec::new();
        for tail in branches.iter().flat_map(|branch| &branch.open).chain(is_optional.then_some(&Stretch::new())) {
            add_stretch(self.cx, &mut tails, tail)?;
        }
        let most = if self.open.len() == 1 { MOST_STRETCHES } else { MOST_COMBINATIONS };
        let longest = longest(&self.open) + longest(&tails);
        let is_spelt = branches.iter().all(|branch| branch.is_unbroken);
        if !self.multiplies || !is_spelt || self.open.len() * tails.len() > most || longest > LONGEST_STRETCH {
            return self.add_blurred(node);
        }
        self.offer(false)?;
        for head in std::mem::take(&mut self.open) {
            for tail in &tails {
                self.cx.push(&mut self.open, self.cx.collect(head.iter().chain(tail).copied())?)?;
            }
        }
        for branch in &branches {
            self.strays = self.strays.or(branch.strays);
            self.is_exact &= branch.is_exact;
        }
        self.passed = self.passed.then(node.extent(self.classes));
        Ok(())
    }

    /// The landmark that is a choice of each branch's cheapest, if each has one.
    fn offer_one_of(&mut self, branches: &mut [Self], extent: Extent) -> Result {
        let end = self.passed.then(extent).least;
        let mut all =
            Landmark { stretches: Vec::new(), lead: Extent::EMPTY, is_whole: false, strays: Strays::default(), end };
        for branch in branches {
            branch.offer(false)?;
            let costs = branch.found.iter().map(|landmark| (landmark.cost(), landmark));
            let Some((_, best)) = costs.min_by(|one, other| one.0.total_cmp(&other.0)) else { return Ok(()) };
            best.stretches.iter().try_for_each(|stretch| add_stretch(self.cx, &mut all.stretches, stretch))?;
            all.lead = all.lead.or(best.lead);
            all.strays = all.strays.or(best.strays);
        }
        all.lead = self.passed.then(all.lead);
        if all.stretches.len() <= MOST_STRETCHES { self.cx.push(&mut self.found, all) } else { Ok(()) }
    }

    /// Notes the open stretches as a landmark.
    fn offer(&mut self, is_whole: bool) -> Result {
        if self.open.iter().any(Vec::is_empty) {
            return Ok(());
        }
        let mut stretches = Vec::new();
        // Where a stretch starts, so does any that it starts with.
        let is_needed =
            |long: &&Stretch| !self.open.iter().any(|short| short.len() < long.len() && long.starts_with(short));
        self.open.iter().filter(is_needed).try_for_each(|stretch| add_stretch(self.cx, &mut stretches, stretch))?;
        // A stray may lie anywhere within them.
        let lead = if self.strays.is_empty() { self.lead } else { Extent { least: self.lead.least, ..self.passed } };
        self.cx
            .push(&mut self.found, Landmark { stretches, lead, is_whole, strays: self.strays, end: self.passed.least })
    }

    /// Ends the open stretches, and passes over some text.
    fn skip(&mut self, extent: Extent) -> Result {
        self.offer(false)?;
        self.open.truncate(1);
        self.open[0].clear();
        self.strays = Strays::default();
        self.passed = self.passed.then(extent);
        self.lead = self.passed;
        self.is_unbroken = false;
        Ok(())
    }
}
