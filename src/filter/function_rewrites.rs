//! Not written yet.

use super::node::NodeId;
use super::tree::Tree;
use crate::call::{Call, Result};

/// `nodes` are those that the filter uses, ascending.
pub fn apply(_cx: &Call, _tree: &mut Tree, _nodes: &[NodeId]) -> Result {
    Ok(())
}
