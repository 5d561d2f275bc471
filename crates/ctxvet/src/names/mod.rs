//! What a name means at a place: the index of every scope in every file that may matter.

mod attributes;
mod declare;
mod globs;
mod known;
mod leads;
mod modules;
mod nominal;
mod records;
mod resolve;
mod shape;
mod ty;

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use proc_macro2::{Ident, LineColumn};
use rayon::prelude::*;

use crate::files::{self, File};
use crate::package::{Package, Packages};
use crate::settings::Settings;
use crate::source;
use modules::{ModuleFile, Numbering};
use resolve::{Meaning, Namespace};

pub use attributes::{is_conditional, is_for_tests};
pub use known::Known;
pub use nominal::Nominal;
pub use shape::{ItemPath, Shape, TypeParameters};
pub use ty::{Guard, Ty, Value};

/// A module, or a block that has items. Number 0 is the top of its file.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ScopeId {
    file: usize,
    number: usize,
}

/// A struct or an enum.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct RecordId {
    file: usize,
    number: usize,
}

#[derive(Default)]
struct Scope {
    is_block: bool,
    parent: Option<ScopeId>,
    types: HashMap<String, Entry>,
    values: HashMap<String, Entry>,
    imports: HashMap<String, Entry>,
    globs: Vec<Glob>,
    routes: globs::Routes,
}

struct Entry {
    is_public: bool,
    declaration: Declaration,
}

#[derive(PartialEq)]
enum Declaration {
    Import(ItemPath),
    Module(ScopeId),
    Record(RecordId),
    /// An alias, a constant or a static.
    Typed(Shape),
    /// With its own name, and what it returns.
    Function(String, Shape),
    Other,
}

struct Glob {
    is_public: bool,
    path: ItemPath,
    source: GlobSource,
}

#[derive(PartialEq)]
enum GlobSource {
    Module(ScopeId),
    External(String),
    Unknown,
}

struct Record {
    scope: ScopeId,
    fields: HashMap<String, Shape>,
}

/// An `impl` of no trait.
struct Inherent {
    scope: ScopeId,
    owner: Shape,
    /// Each with what it returns.
    methods: Vec<(String, Shape)>,
}

/// All that one file declares.
#[derive(Default)]
struct Declarations {
    scopes: Vec<Scope>,
    /// By the position of the opening brace.
    scope_at: HashMap<LineColumn, ScopeId>,
    records: Vec<Record>,
    inherent: Vec<Inherent>,
    submodules: Vec<Submodule>,
    module_files: Vec<ModuleFile>,
    /// The types that implement a trait of a future, a stream or a guard.
    short_lived: Vec<(ScopeId, Shape)>,
    /// The paths that are used as values and not called. Those of functions are callbacks.
    values_used: HashSet<(ScopeId, ItemPath)>,
    /// The last names of the functions that are given to a router.
    routed: Vec<String>,
    /// What each `extern crate` adds to the whole crate.
    crate_aliases: HashMap<String, String>,
    has_test_attribute: bool,
    has_parsed: bool,
    names_ctxtree: bool,
}

/// A `mod name;`.
struct Submodule {
    file: usize,
    parent: ScopeId,
    is_for_tests: bool,
    has_path_attribute: bool,
}

/// The scopes of one file, for whoever reads it while the index is being built.
pub struct Braces<'a> {
    pub top: ScopeId,
    scope_at: &'a HashMap<LineColumn, ScopeId>,
}

impl Braces<'_> {
    pub fn scope_at(&self, brace: &syn::token::Brace) -> Option<ScopeId> {
        self.scope_at.get(&brace.span.open().start()).copied()
    }
}

pub struct Index<'a> {
    packages: &'a Packages,
    paths: Vec<PathBuf>,
    /// The package that each file lies in, and its folder.
    holders: Vec<Option<(&'a PathBuf, &'a Package)>>,
    numbers: HashMap<PathBuf, usize>,
    files: Vec<Declarations>,
    /// Every declared name, with the scopes in which it is public.
    homes: HashMap<String, Vec<ScopeId>>,
    /// By the file at the root of their crate.
    callbacks: HashSet<(usize, String)>,
    handlers: HashSet<(usize, String)>,
    short_lived: HashSet<RecordId>,
    /// The distinct types of each record's fields.
    contents: HashMap<RecordId, HashSet<Ty>>,
    /// What each record's own methods return.
    methods: HashMap<RecordId, HashMap<String, Ty>>,
}

pub fn name(ident: &Ident) -> String {
    let name = ident.to_string();
    name.strip_prefix("r#").map(str::to_owned).unwrap_or(name)
}

impl<'a> Index<'a> {
    /// Also returns what `read` makes of each file, so that none need be parsed for that alone.
    pub fn build<T: Default + Send>(
        wanted: &[File],
        packages: &'a Packages,
        read: impl Fn(&str, &syn::File, Braces) -> T + Sync,
    ) -> (Index<'a>, Vec<T>) {
        let mut paths: Vec<_> = wanted.iter().map(|file| file.canonical.clone()).collect();
        paths.extend(packages.folders().flat_map(|it| files::of_package(it)));
        paths.sort();
        paths.dedup();
        let numbers = Numbering::default();
        paths.into_iter().for_each(|path| _ = numbers.number(path));
        let declarations_of = |(number, path): (usize, &PathBuf)| {
            let declare = |source: source::Source| {
                let mut found = declare::file(&source.syntax, number, path, &numbers);
                (found.has_parsed, found.names_ctxtree) = (true, source.text.contains("ctxtree"));
                let (top, scope_at) = (ScopeId::top(number), &found.scope_at);
                let read = read(source.text, &source.syntax, Braces { top, scope_at });
                (found, read)
            };
            // If the file is one of those to check, its problem is reported then.
            source::with_parsed(path, declare)
                .unwrap_or_else(|_| (Declarations::empty(), T::default()))
        };
        let mut all: (Vec<_>, Vec<_>) = Default::default();
        // Each round may find modules that no walk came across.
        while let (first, new) = (all.0.len(), numbers.paths_from(all.0.len()))
            && !new.is_empty()
        {
            let numbered = (first..first + new.len()).into_par_iter().zip(&new);
            all.par_extend(numbered.map(declarations_of));
        }
        let ((files, read), (paths, numbers)) = (all, numbers.finish());
        let mut index = Index {
            packages,
            holders: paths.iter().map(|it| packages.holding(it)).collect(),
            paths,
            numbers,
            files,
            homes: HashMap::new(),
            callbacks: HashSet::new(),
            handlers: HashSet::new(),
            short_lived: HashSet::new(),
            contents: HashMap::new(),
            methods: HashMap::new(),
        };
        index.link_files();
        index.gather_names();
        index.link_globs();
        index.describe_records();
        index.describe_methods();
        index.find_callbacks();
        (index, read)
    }

    fn link_files(&mut self) {
        let files = self.files.iter_mut();
        let mut children: Vec<_> = files.flat_map(|it| it.submodules.drain(..)).collect();
        // A file that a build script or a test borrows through `#[path]` belongs to its own parent.
        children.sort_by_key(|child| child.has_path_attribute);
        for child in children {
            let (top, path) = (ScopeId::top(child.file), &self.paths[child.file]);
            let is_root = path.ends_with("src/lib.rs") || path.ends_with("src/main.rs");
            let makes_cycle = self.outwards(child.parent).any(|scope| scope == top);
            if self.scope(top).parent.is_none() && !is_root && !makes_cycle {
                self.files[child.file].scopes[0].parent = Some(child.parent);
                self.files[child.file].has_test_attribute |= child.is_for_tests;
            }
        }
    }

    fn gather_names(&mut self) {
        let mut homes = HashMap::<_, Vec<_>>::new();
        for id in self.scope_ids() {
            let scope = self.scope(id);
            let tables = [&scope.types, &scope.values, &scope.imports];
            for (name, entry) in tables.into_iter().flatten() {
                let home = entry.is_public.then_some(id);
                homes.entry(name.clone()).or_default().extend(home);
            }
        }
        self.homes = homes;
    }

    fn find_callbacks(&mut self) {
        let callback = |(from, path): &(ScopeId, ItemPath)| {
            let home = match self.query().path(*from, path, Namespace::Values) {
                Meaning::Function(scope, ..) => scope,
                // A path is not followed to a method, so this may be one.
                _ => *from,
            };
            Some((self.root_of(home).file, path.segments.last()?.clone()))
        };
        let used = self.files.par_iter().flat_map_iter(|it| &it.values_used);
        self.callbacks = used.filter_map(callback).collect();
        for file in 0..self.files.len() {
            let root = self.root_of(ScopeId::top(file)).file;
            let routed = self.files[file].routed.drain(..);
            self.handlers.extend(routed.map(|name| (root, name)));
        }
    }

    pub fn path_of(&self, scope: ScopeId) -> &Path {
        &self.paths[scope.file]
    }

    pub fn top_of(&self, file: &File) -> ScopeId {
        ScopeId::top(self.numbers[&file.canonical])
    }

    /// The scope that opens at this brace, in the same file as `top`.
    pub fn scope_at(&self, top: ScopeId, brace: LineColumn) -> Option<ScopeId> {
        self.files[top.file].scope_at.get(&brace).copied()
    }

    pub fn is_test_file(&self, top: ScopeId) -> bool {
        let path = &self.paths[top.file];
        // Outside a package, a `tests` far above the file says nothing about it.
        let base = match self.holders[top.file] {
            Some((folder, _)) => Some(folder.as_path()),
            None => path.ancestors().nth(2),
        };
        let inside = base.and_then(|base| path.strip_prefix(base).ok());
        inside.is_some_and(|inside: &Path| inside.iter().any(|part| part == "tests"))
            || (self.outwards(top)).any(|scope| self.files[scope.file].has_test_attribute)
    }

    /// Whether its path in its package, or the folder of a workspace's member, marks a rig or a mock.
    pub fn is_test_support(&self, top: ScopeId) -> bool {
        const MARKS: &str = "test tests testutil testutils testkit testsuite e2e mock mocks";
        let is_marked = |path: &Path| {
            let path = path.to_string_lossy();
            (path.split(|it: char| !it.is_alphanumeric()))
                .any(|it| crate::flow::is_among(it, MARKS))
        };
        let Some((folder, _)) = self.holders[top.file] else {
            return false;
        };
        // What a checkout itself is called says nothing.
        let is_member = || (folder.ancestors().skip(1)).any(|it| it.join("Cargo.toml").exists());
        (self.paths[top.file].strip_prefix(folder)).is_ok_and(is_marked)
            || (folder.file_name().is_some_and(|it| is_marked(it.as_ref())) && is_member())
    }

    pub fn is_callback(&self, top: ScopeId, function: String) -> bool {
        self.callbacks.contains(&(self.root_of(top).file, function))
    }

    pub fn is_handler(&self, top: ScopeId, function: String) -> bool {
        self.handlers.contains(&(self.root_of(top).file, function))
    }

    /// With its folder. A module behind a link lies outside it.
    pub fn package_of(&self, scope: ScopeId) -> Option<(&PathBuf, &Package)> {
        self.outwards(scope).find_map(|it| self.holders[it.file])
    }

    pub fn is_in_library(&self, scope: ScopeId) -> bool {
        self.package_of(scope)
            .is_some_and(|(_, it)| it.library == self.path_of(self.root_of(scope)))
    }

    pub fn is_in_application(&self, scope: ScopeId) -> bool {
        self.package_of(scope).is_some_and(|it| it.1.is_application)
    }

    /// The top of every file.
    pub fn tops(&self) -> impl Iterator<Item = ScopeId> {
        (0..self.files.len()).map(ScopeId::top)
    }

    pub fn settings(&self, scope: ScopeId) -> &Settings {
        self.package_of(scope)
            .map_or(Settings::NONE, |(_, it)| &it.settings)
    }

    fn root_of(&self, scope: ScopeId) -> ScopeId {
        self.outwards(scope).last().unwrap_or(scope)
    }

    fn scope(&self, id: ScopeId) -> &Scope {
        &self.files[id.file].scopes[id.number]
    }

    fn scope_ids(&self) -> impl Iterator<Item = ScopeId> {
        let files = self.files.iter().enumerate();
        files
            .flat_map(|(file, it)| (0..it.scopes.len()).map(move |number| ScopeId { file, number }))
    }

    /// From `start` to the root of its crate.
    fn outwards(&self, start: ScopeId) -> impl Iterator<Item = ScopeId> {
        std::iter::successors(Some(start), |&scope| self.scope(scope).parent)
    }
}

impl ScopeId {
    pub fn file_top(self) -> ScopeId {
        ScopeId::top(self.file)
    }

    fn top(file: usize) -> ScopeId {
        ScopeId { file, number: 0 }
    }
}

impl Declarations {
    fn empty() -> Declarations {
        Declarations {
            scopes: vec![Scope::default()],
            ..Declarations::default()
        }
    }
}

/// The name under which an enum's record holds an unnamed field of a variant.
pub fn payload_key(variant: &str, position: usize) -> String {
    format!("{variant}.{position}")
}
