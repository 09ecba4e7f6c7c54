//! Generates the TypeScript types of the operations, in one file per feature.

use std::any::TypeId;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fmt::Write;

use kitbag_platform::Error;
use ts_rs::{Config, TS, TypeVisitor};

use super::Event;
use super::operations::FEATURES;

const HEADER: &str = "// Generated from the engine's operations by `./dev types`. Do not edit.\n";

/// Collects TypeScript declarations. The first feature that uses a type declares it, and later ones import it.
pub(crate) struct Declarations {
    config: Config,
    feature: &'static str,
    owners: HashMap<String, (&'static str, TypeId)>,
    declared: BTreeMap<String, String>,
    imported: BTreeMap<&'static str, BTreeSet<String>>,
}

/// Returns the content of each generated file by name.
pub fn generate_typescript() -> BTreeMap<String, String> {
    let mut types = Declarations {
        config: Config::new().with_large_int("number"),
        feature: "events",
        owners: HashMap::new(),
        declared: BTreeMap::new(),
        imported: BTreeMap::new(),
    };
    types.add_type::<Error>();
    types.add_type::<Event>();
    let mut files = BTreeMap::from([types.finish_file("")]);
    let mut index = format!("{HEADER}export type * from \"./events\";\n");
    let mut tables = Vec::new();
    let mut topic_rows = String::new();
    for &(feature, operations) in FEATURES {
        types.feature = feature;
        let table = format!("{}{}Operations", feature[..1].to_uppercase(), &feature[1..]);
        let mut rows = String::new();
        for operation in operations {
            if let Some(topics) = operation.topics {
                let _ = writeln!(topic_rows, "  {}: {},", operation.name, serde_json::json!(topics));
            }
            let [request, response] = (operation.declare)(&mut types);
            let _ = writeln!(rows, "  {}: {{ request: {request}; response: {response} }};", operation.name);
        }
        files.extend([types.finish_file(&format!("\nexport type {table} = {{\n{rows}}};\n"))]);
        let _ = writeln!(index, "import type {{ {table} }} from \"./{feature}\";\nexport type * from \"./{feature}\";");
        tables.push(table);
    }
    let _ = writeln!(index, "\nexport type Operations =\n  & {};", tables.join("\n  & "));
    files.insert(
        "topics.ts".to_owned(),
        format!("{HEADER}export const operationTopics = {{\n{topic_rows}}} as const;\n"),
    );
    files.insert("index.ts".to_owned(), index);
    files
}

impl Declarations {
    pub fn add_type<T: TS + 'static>(&mut self) -> String {
        self.visit::<T>();
        T::name(&self.config)
    }

    fn finish_file(&mut self, table: &str) -> (String, String) {
        let mut text = HEADER.to_owned();
        for (feature, names) in std::mem::take(&mut self.imported) {
            let _ = writeln!(text, "import type {{ {} }} from \"./{feature}\";", Vec::from_iter(names).join(", "));
        }
        text.extend(std::mem::take(&mut self.declared).into_values());
        (format!("{}.ts", self.feature), text + table)
    }
}

impl TypeVisitor for Declarations {
    fn visit<T: TS + 'static + ?Sized>(&mut self) {
        T::visit_generics(self);
        if T::output_path().is_none() {
            return;
        }
        let name = T::ident(&self.config);
        let id = TypeId::of::<T::WithoutGenerics>();
        if let Some(&(owner, existing_id)) = self.owners.get(&name) {
            assert_eq!(existing_id, id, "two types are named {name}");
            if owner != self.feature {
                self.imported.entry(owner).or_default().insert(name);
            }
            return;
        }
        self.owners.insert(name.clone(), (self.feature, id));
        self.declared.insert(name, format!("\n{}export {}\n", T::docs().unwrap_or_default(), T::decl(&self.config)));
        T::visit_dependencies(self);
    }
}
