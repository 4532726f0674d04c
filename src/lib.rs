//! Finds Kubernetes controllers that are stuck in reconcile loops.
//!
//! The supported interface is the `hotloop` command; this library is its inside.
//! `docs/architecture.md` explains the stages.

pub mod analysis;
pub mod cli;
pub mod config;
mod detect;
pub mod gate;
mod input;
pub mod model;
pub mod normalize;
pub mod parse;
mod recognize;
pub mod report;
mod spread;
