//! What the rules ask about a struct or an enum: its fields, its methods and its traits.

use std::collections::HashMap;

use super::{Index, RecordId, Ty};

impl Index<'_> {
    pub fn field(&self, id: RecordId, name: &str) -> Ty {
        let record = &self.files[id.file].records[id.number];
        let shape = record.fields.get(name);
        shape.map_or(Ty::Unknown, |shape| self.ty(record.scope, shape))
    }

    /// What a record's own method or associated function returns, if it has one of that name.
    pub fn method(&self, owner: Ty, name: &str) -> Option<Ty> {
        let Ty::Record(id) = owner else { return None };
        self.methods.get(&id)?.get(name).copied()
    }

    pub fn has_field(&self, id: RecordId, wanted: impl Fn(Ty) -> bool) -> bool {
        self.contents[&id].iter().any(|&ty| wanted(ty))
    }

    /// Whether it implements a trait of a future, a stream or a guard.
    pub fn is_short_lived(&self, id: RecordId) -> bool {
        self.short_lived.contains(&id)
    }

    pub(super) fn describe_records(&mut self) {
        let (mut contents, mut short_lived) = (HashMap::new(), Vec::new());
        for (file, declarations) in self.files.iter().enumerate() {
            for (number, record) in declarations.records.iter().enumerate() {
                let types = record.fields.values().map(|it| self.ty(record.scope, it));
                let types = types.filter(|ty| !matches!(ty, Ty::Record(_)));
                contents.insert(RecordId { file, number }, types.collect());
            }
            for (scope, shape) in &declarations.short_lived {
                if let Ty::Record(id) = self.ty(*scope, shape) {
                    short_lived.push(id);
                }
            }
        }
        self.contents = contents;
        self.short_lived.extend(short_lived);
    }

    pub(super) fn describe_methods(&mut self) {
        let mut methods = HashMap::<_, HashMap<_, _>>::new();
        for block in self.files.iter().flat_map(|file| &file.inherent) {
            let owner @ Ty::Record(id) = self.ty(block.scope, &block.owner) else {
                continue;
            };
            for (name, shape) in &block.methods {
                let mut query = self.query();
                query.own_type = owner;
                let returns = query.ty(block.scope, shape);
                let known = methods.entry(id).or_default().entry(name.clone());
                let known = known.or_insert(returns);
                // Two meanings, each for its own `cfg` or type argument: trust neither.
                if *known != returns {
                    *known = Ty::Unknown;
                }
            }
        }
        self.methods = methods;
    }
}
