//! Finds Kubernetes controllers that are stuck in reconcile loops.
//!
//! The supported interface is the `hotloop` command; this library is its inside.
//! `docs/architecture.md` explains the stages.

pub mod config;
pub mod gate;
pub mod model;
pub mod normalize;
pub mod report;
