//! Finds the module that each glob imports, and the globs that may bring in a name.

use std::collections::BTreeMap;

use super::resolve::{Meaning, Namespace};
use super::{Glob, GlobSource, Index, Scope, ScopeId};

/// A glob's own path may come from another glob. Longer chains than this stay unknown.
const ROUNDS: usize = 4;

/// A scope's globs, by their positions. A prelude may have thousands, and most are dead ends.
#[derive(Default)]
pub(super) struct Routes {
    /// Globs of a module that gives its own public names and no others.
    dead_ends: BTreeMap<ScopeId, usize>,
    others: Vec<usize>,
}

impl Index<'_> {
    pub(super) fn link_globs(&mut self) {
        for _ in 0..ROUNDS {
            let mut found = Vec::new();
            for id in self.scope_ids() {
                for (position, glob) in self.scope(id).globs.iter().enumerate() {
                    let source = match self.query().path(id, &glob.path, Namespace::Types) {
                        Meaning::Module(module) => GlobSource::Module(module),
                        Meaning::External(path) => GlobSource::External(path),
                        _ => GlobSource::Unknown,
                    };
                    if source != glob.source {
                        found.push((id, position, source));
                    }
                }
            }
            if found.is_empty() {
                return;
            }
            for (id, position, source) in found {
                self.files[id.file].scopes[id.number].globs[position].source = source;
            }
            for id in Vec::from_iter(self.scope_ids()) {
                self.files[id.file].scopes[id.number].routes = self.routes(id);
            }
        }
    }

    fn routes(&self, id: ScopeId) -> Routes {
        let is_dead_end = |module| {
            !self.outwards(id).any(|outer| outer == module)
                && !self.scope(module).globs.iter().any(|glob| glob.is_public)
        };
        let mut routes = Routes::default();
        for (position, glob) in self.scope(id).globs.iter().enumerate() {
            match glob.source {
                GlobSource::Module(module) if is_dead_end(module) => {
                    // One module may be imported twice, with two visibilities.
                    routes
                        .others
                        .extend(routes.dead_ends.insert(module, position));
                }
                _ => routes.others.push(position),
            }
        }
        routes
    }
}

impl Scope {
    /// Leaves out dead ends that are not among a name's `homes`, if that is less work.
    pub(super) fn globs_towards(&self, homes: &[ScopeId]) -> impl Iterator<Item = &Glob> {
        let Routes { dead_ends, others } = &self.routes;
        let mut positions = others.clone();
        if homes.len() < dead_ends.len() {
            positions.extend(homes.iter().filter_map(|home| dead_ends.get(home)));
        } else {
            positions.extend(dead_ends.values());
        }
        positions.sort_unstable();
        positions.into_iter().map(|position| &self.globs[position])
    }
}
