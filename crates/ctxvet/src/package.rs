//! What `Cargo.toml` says about the names of crates, and to the linter.

use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::path::{Path, PathBuf};

use toml::{Table, Value};

use crate::files::File;
use crate::problem::Problem;
use crate::settings::{self, Settings};

/// By canonical folder.
pub struct Packages(BTreeMap<PathBuf, Package>);

pub struct Package {
    pub library: PathBuf,
    /// It has a `src/main.rs`.
    pub is_application: bool,
    /// By the name that code uses. The package's own library is among them.
    pub dependencies: HashMap<String, Dependency>,
    pub settings: Settings,
}

pub struct Dependency {
    /// Before any renaming.
    pub name: String,
    pub folder: Option<PathBuf>,
}

impl Packages {
    /// The packages that hold `files`, and those that they depend on by path.
    pub fn around(files: &[File], problems: &mut Vec<Problem>) -> Packages {
        let mut manifests = Manifests {
            read: HashMap::new(),
            tables: HashMap::new(),
            problems,
        };
        let mut pending: Vec<_> = files
            .iter()
            .filter_map(|file| manifests.nearest(file.canonical.parent()?, "package"))
            .collect();
        let mut packages = BTreeMap::new();
        while let Some(folder) = pending.pop() {
            if !packages.contains_key(&folder)
                && let Some(package) = manifests.package(&folder)
            {
                let dependencies = package.dependencies.values();
                pending.extend(dependencies.filter_map(|each| each.folder.clone()));
                packages.insert(folder, package);
            }
        }
        Packages(packages)
    }

    pub fn folders(&self) -> impl Iterator<Item = &PathBuf> {
        self.0.keys()
    }

    /// The package that `path` lies in, and its folder.
    pub fn holding(&self, path: &Path) -> Option<(&PathBuf, &Package)> {
        path.ancestors()
            .find_map(|folder| self.0.get_key_value(folder))
    }
}

struct Manifests<'a> {
    read: HashMap<PathBuf, Option<Table>>,
    tables: HashMap<(PathBuf, &'static str), Option<settings::Table>>,
    problems: &'a mut Vec<Problem>,
}

impl Manifests<'_> {
    fn at(&mut self, folder: &Path) -> Option<&Table> {
        let read = || {
            let path = folder.join("Cargo.toml");
            let text = fs::read_to_string(&path).ok()?;
            let report = |error| self.problems.push(Problem::Manifest(path, Box::new(error)));
            text.parse().map_err(report).ok()
        };
        self.read.entry(folder.into()).or_insert_with(read).as_ref()
    }

    /// The folder, at or above `start`, of the first manifest that has this section.
    fn nearest(&mut self, start: &Path, section: &str) -> Option<PathBuf> {
        let has_it = |folder: &&Path| self.at(folder).is_some_and(|it| it.contains_key(section));
        start.ancestors().find(has_it).map(Path::to_owned)
    }

    fn package(&mut self, folder: &Path) -> Option<Package> {
        let manifest = Value::Table(self.at(folder)?.clone());
        let text = |section: &str, key: &str| manifest.get(section)?.get(key)?.as_str();
        let name = text("package", "name")?;
        let own = Dependency {
            name: crate_name(name),
            folder: Some(folder.into()),
        };
        let own_name = crate_name(text("lib", "name").unwrap_or(name));
        let mut dependencies = HashMap::from([(own_name, own)]);

        let targets = manifest.get("target").and_then(Value::as_table);
        for section in targets
            .into_iter()
            .flat_map(Table::values)
            .chain([&manifest])
        {
            for kind in ["build-dependencies", "dev-dependencies", "dependencies"] {
                let entries = section.get(kind).and_then(Value::as_table);
                for (key, entry) in entries.into_iter().flatten() {
                    let dependency = match entry.get("workspace") {
                        Some(_) => self.inherited(folder, key),
                        None => Some(Dependency::of(folder, key, entry)),
                    };
                    dependencies.extend(dependency.map(|it| (crate_name(key), it)));
                }
            }
        }
        let workspace = self.nearest(folder, "workspace");
        let tables = [
            self.table(folder, "package"),
            workspace.and_then(|root| self.table(&root, "workspace")),
        ];
        Some(Package {
            settings: Settings(tables.into_iter().flatten().collect()),
            library: folder.join(text("lib", "path").unwrap_or("src/lib.rs")),
            is_application: folder.join("src/main.rs").exists(),
            dependencies,
        })
    }

    fn table(&mut self, folder: &Path, section: &'static str) -> Option<settings::Table> {
        let written = self.at(folder)?[section]
            .get("metadata")?
            .get("ctxvet")?
            .clone();
        let path = folder.join("Cargo.toml");
        let report = |error| {
            self.problems
                .push(Problem::Settings(path, section, Box::new(error)))
        };
        let table = self.tables.entry((folder.into(), section));
        table
            .or_insert_with(|| written.try_into().map_err(report).ok())
            .clone()
    }

    fn inherited(&mut self, folder: &Path, key: &str) -> Option<Dependency> {
        let root = self.nearest(folder, "workspace")?;
        let entry = self.at(&root)?["workspace"].get("dependencies")?.get(key)?;
        Some(Dependency::of(&root, key, entry))
    }
}

impl Dependency {
    fn of(base: &Path, key: &str, entry: &Value) -> Dependency {
        let text = |field: &str| entry.get(field)?.as_str();
        Dependency {
            name: crate_name(text("package").unwrap_or(key)),
            folder: text("path").and_then(|path| base.join(path).canonicalize().ok()),
        }
    }
}

fn crate_name(package: &str) -> String {
    package.replace('-', "_")
}
