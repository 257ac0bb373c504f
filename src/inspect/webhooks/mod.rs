//! What the API server calls out to: admission and conversion webhooks, and aggregated APIs.

pub mod abandoned;
pub mod backend;
pub mod callers;
pub mod configurations;
pub mod policies;
