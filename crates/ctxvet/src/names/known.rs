//! The items of other crates that the rules know.

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use super::{Guard, Ty};

#[derive(Clone, Copy, PartialEq)]
pub enum Known {
    Type(Ty),
    /// Stands for what it holds.
    Pointer,
    Option,
    Collection,
    Mutable,
    ManuallyDrop,
    Forget,
}

/// The crates that are known by name, even where their source is at hand.
pub const CRATES: [&str; 3] = ["ctxtree", "tokio", "tokio_util"];

const CONTEXT_GUARD: Known = Known::Type(Ty::Guard(Guard::Context));
const TOKEN_GUARD: Known = Known::Type(Ty::Guard(Guard::Token));

const ITEMS: &[(&str, &str, Known)] = &[
    ("ctxtree", "Context", Known::Type(Ty::Context)),
    ("ctxtree", "CancelGuard", CONTEXT_GUARD),
    ("ctxtree", "AfterDone", Known::Type(Ty::Guard(Guard::Hook))),
    ("ctxtree", "Scope", Known::Type(Ty::Scope)),
    (
        "tokio_util::sync",
        "CancellationToken",
        Known::Type(Ty::Token),
    ),
    ("tokio_util::sync", "DropGuard DropGuardRef", TOKEN_GUARD),
    // Listed so that a glob of it shadows ours.
    ("std::task", "Context", Known::Type(Ty::Unknown)),
    ("std::string", "String", Known::Type(Ty::Primitive)),
    ("std::primitive", PRIMITIVES, Known::Type(Ty::Primitive)),
    ("std::option", "Option", Known::Option),
    ("std::boxed", "Box", Known::Pointer),
    ("std::borrow", "Cow", Known::Pointer),
    ("std::rc", "Rc", Known::Pointer),
    ("std::sync", "Arc", Known::Pointer),
    ("axum", "Extension", Known::Pointer),
    ("axum::extract", "Extension", Known::Pointer),
    ("std::vec", "Vec", Known::Collection),
    (
        "std::collections",
        "HashMap BTreeMap VecDeque",
        Known::Collection,
    ),
    ("std::sync", "Mutex RwLock OnceLock", Known::Mutable),
    (
        "std::cell",
        "Cell RefCell OnceCell UnsafeCell",
        Known::Mutable,
    ),
    ("tokio::sync", "Mutex RwLock OnceCell", Known::Mutable),
    ("parking_lot", "Mutex RwLock ReentrantMutex", Known::Mutable),
    ("futures::lock", "Mutex", Known::Mutable),
    ("std::mem", "ManuallyDrop", Known::ManuallyDrop),
    ("std::mem", "forget", Known::Forget),
];

const PRIMITIVES: &str =
    "str char bool u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize f32 f64";

pub const PRELUDE: [&str; 5] = [
    "std::primitive",
    "std::string",
    "std::option",
    "std::boxed",
    "std::vec",
];

static BY_PATH: LazyLock<HashMap<String, Known>> = LazyLock::new(|| {
    let paths = |&(module, names, known): &(&'static str, &'static str, Known)| {
        (names.split(' ')).map(move |name| (format!("{module}::{name}"), known))
    };
    ITEMS.iter().flat_map(paths).collect()
});

static NAMES: LazyLock<HashSet<&str>> =
    LazyLock::new(|| BY_PATH.keys().flat_map(|path| path.split("::")).collect());

pub fn item(path: &str) -> Option<Known> {
    BY_PATH.get(path).copied()
}

pub fn is_name(name: &str) -> bool {
    NAMES.contains(name)
}

/// The path of `name` in `module`, if that is a known item or a module that holds one.
pub fn member(module: &str, name: &str) -> Option<String> {
    if !is_name(name) {
        return None;
    }
    let path = format!("{module}::{name}");
    (item(&path).is_some() || ITEMS.iter().any(|(module, ..)| *module == path)).then_some(path)
}

/// Whether a glob of this module may bring in something that shadows a known item unnoticed.
pub fn is_opaque(module: &str) -> bool {
    let krate = module.split("::").next().unwrap_or(module);
    krate != "std" && !CRATES.contains(&krate)
}
