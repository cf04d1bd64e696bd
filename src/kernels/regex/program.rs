//! Lays an expression out as the states of an NFA, in the order of its text.
//!
//! A state goes on to the next unless it says otherwise. `ab?(c|de)` is:
//!
//! ```text
//! 0 a    1 b, optional    2 split to 5    3 c    4 jump to 7    5 d    6 e    7 accept
//! ```
//!
//! Branches that start alike share their states, so a list of words becomes a trie, of which a row is in few states.

use super::classes::ClassId;
use super::expression::{Look, Node};
use crate::call::{Call, Result};

/// Branches share their starts through this many forks. Each takes a frame of the stack.
const MOST_SHARED_FORKS: usize = 12;

#[derive(Clone, Copy)]
pub enum State {
    Class {
        class: ClassId,
        /// It also leads on without reading.
        is_optional: bool,
        /// After reading, it also leads to itself.
        repeats: bool,
    },
    Look(Look),
    /// Leads both on and to this state.
    Split(u32),
    /// Leads only to this state.
    Jump(u32),
    Accept,
}

/// The first state is the start, and the last accepts.
pub fn lay_out(cx: &Call, node: &Node) -> Result<Vec<State>> {
    let mut program = Program { cx, states: Vec::new(), forks: 0 };
    program.add_node(node)?;
    program.add(State::Accept)?;
    Ok(program.states)
}

struct Program<'a> {
    cx: &'a Call,
    states: Vec<State>,
    forks: usize,
}

/// What a branch starts with, if another could share it.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Head {
    Class(ClassId),
    Look(Look),
}

fn head(branch: &[Node]) -> Option<Head> {
    match branch.first()? {
        Node::Class(class) => Some(Head::Class(*class)),
        Node::Look(look) => Some(Head::Look(*look)),
        _ => None,
    }
}

fn start_alike(one: &&[Node], other: &&[Node]) -> bool {
    head(one).is_some() && head(one) == head(other)
}

impl Program<'_> {
    fn next(&self) -> u32 {
        self.states.len() as u32
    }

    fn add(&mut self, state: State) -> Result<u32> {
        self.cx.push(&mut self.states, state)?;
        Ok(self.next() - 1)
    }

    /// Makes a split or a jump lead to the next state that is added.
    fn aim(&mut self, at: u32) {
        let next = self.next();
        if let State::Split(target) | State::Jump(target) = &mut self.states[at as usize] {
            *target = next;
        }
    }

    fn add_node(&mut self, node: &Node) -> Result {
        match node {
            Node::Class(class) => {
                self.add(State::Class { class: *class, is_optional: false, repeats: false }).map(drop)
            }
            Node::Look(look) => self.add(State::Look(*look)).map(drop),
            Node::Sequence(items) => items.iter().try_for_each(|item| self.add_node(item)),
            Node::Alternation(branches) => self.add_branches(&mut self.cx.collect(branches.iter().map(Node::items))?),
            Node::Repeat { body, min, max } => self.add_repeat(body, *min, *max),
        }
    }

    #[inline(never)]
    fn add_repeat(&mut self, body: &Node, min: u32, max: Option<u32>) -> Result {
        let rounds = max.unwrap_or(min).max(1);
        let mut exits = Vec::new();
        for round in 0..rounds {
            let is_optional = round >= min;
            let repeats = max.is_none() && round + 1 == rounds;
            if let Node::Class(class) = *body {
                self.add(State::Class { class, is_optional, repeats })?;
                continue;
            }
            if is_optional {
                self.cx.push(&mut exits, self.add(State::Split(0))?)?;
            }
            let start = self.next();
            self.add_node(body)?;
            if repeats {
                self.add(State::Split(start))?;
            }
        }
        exits.into_iter().for_each(|exit| self.aim(exit));
        Ok(())
    }

    #[inline(never)]
    fn add_branches(&mut self, branches: &mut [&[Node]]) -> Result {
        let shares = self.forks < MOST_SHARED_FORKS;
        self.forks += 1;
        branches.sort_unstable_by_key(|branch| head(branch));
        let mut exits = Vec::new();
        let mut groups = branches.chunk_by_mut(|one, other| shares && start_alike(one, other)).peekable();
        while let Some(group) = groups.next() {
            let split = groups.peek().map(|_| self.add(State::Split(0))).transpose()?;
            if let [only] = group {
                only.iter().try_for_each(|item| self.add_node(item))?;
            } else {
                while group.iter().all(|branch| start_alike(branch, &group[0])) {
                    self.add_node(&group[0][0])?;
                    group.iter_mut().for_each(|branch| *branch = &branch[1..]);
                }
                self.add_branches(group)?;
            }
            if let Some(split) = split {
                self.cx.push(&mut exits, self.add(State::Jump(0))?)?;
                self.aim(split);
            }
        }
        exits.into_iter().for_each(|exit| self.aim(exit));
        self.forks -= 1;
        Ok(())
    }
}
