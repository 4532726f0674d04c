//! Finds Kubernetes controllers that are stuck in reconcile loops.
//!
//! The supported interface is the `hotloop` command; this library is its inside.
//! `docs/architecture.md` explains the stages.

mod analysis;
pub mod cli;
mod config;
mod detect;
mod findings;
mod gate;
mod history;
mod input;
pub mod model;
mod normalize;
mod parse;
mod programs;
mod recognize;
mod report;
mod spread;
mod top;
