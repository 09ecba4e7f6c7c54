//! Dispatches operations by name.

use kitbag_platform::events::Topic;
use kitbag_platform::{Error, Result};
use serde_json::Value;

use super::Engine;
use super::operations::FEATURES;
use super::typescript::Declarations;

pub(super) struct Operation {
    pub name: &'static str,
    pub call: fn(&Engine, Value) -> Result<String>,
    /// Declares the TypeScript types, and returns the names of the request and response types.
    pub declare: fn(&mut Declarations) -> [String; 2],
    /// `None` for an operation that is not a query.
    pub topics: Option<&'static [Topic]>,
}

/// For each `feature { name(Request) -> Response; }`, defines `Engine::name` and adds it to `FEATURES`.
macro_rules! operations {
    ($($feature:ident {
        $($name:ident($($request:ty)?) -> $response:ty $(, mutates $($mutates:literal)?)? $(, reads [$($topic:ident),*])?;)*
    })*) => {
        impl super::Engine {$($(
            pub fn $name(&self $(, request: $request)?) -> kitbag_platform::Result<$response> {
                operations!(@run self, self.$feature.$name($(request as $request)?) $(, mutates $($mutates)?)?)
            }
        )*)*}

        pub(super) const FEATURES: &[(&str, &[super::dispatch::Operation])] = &[$((stringify!($feature), &[$(
            super::dispatch::Operation {
                name: stringify!($name),
                call: |engine, _request| {
                    Ok(serde_json::to_string(&engine.$name($(serde_json::from_value::<$request>(_request)?)?)?)?)
                },
                declare: |types| [types.add_type::<operations!(@type $($request)?)>(), types.add_type::<$response>()],
                topics: operations!(@topics $([$($topic),*])?),
            }
        ),*])),*];
    };
    (@run $engine:ident, $call:expr) => { $call };
    (@run $engine:ident, $call:expr, mutates) => { $engine.run_mutation(|| $call) };
    (@topics) => { None };
    (@topics [$($topic:ident),*]) => { Some(&[$(kitbag_platform::events::Topic::$topic),*]) };
    (@type) => { () };
    (@type $request:ty) => { $request };
}

impl Engine {
    /// Runs the operation `name`, and returns its response as JSON.
    pub fn call_operation(&self, name: &str, request: Value) -> Result<String> {
        let operation =
            FEATURES.iter().flat_map(|(_, operations)| *operations).find(|operation| operation.name == name);
        (operation.ok_or_else(|| Error::not_found(format!("There is no operation named {name}")))?.call)(self, request)
    }
}
