//! What every function of the core is handed: a [`Call`], which it reports failures to and allocates through.

mod allocation;
mod context;
mod report;
mod shared;

pub use context::Call;
pub(crate) use context::fail;
pub use report::{Failed, Report, Result, Status};
pub use shared::Shared;
