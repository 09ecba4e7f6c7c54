//! The facade: [`Engine`], and the operation table from which the IPC dispatch and the TypeScript are generated.

#[macro_use]
mod dispatch;

mod background;
mod delegates;
mod desktop;
mod doctor;
mod engine;
#[cfg(test)]
pub(crate) mod fixture;
mod operations;
mod typescript;

pub use self::doctor::{Diagnosis, Health};
pub use self::engine::{Engine, Event};
pub use self::typescript::generate_typescript;
