//! Which functions a server runs for each request or connection.

use super::Code;
use crate::flow::{has_fragment, is_among};

/// A function that takes one of these is called by a server.
pub const EXTRACTORS: &str = "State Path Query Json Form Extension ConnectInfo TypedHeader Data";
const REQUESTS: &str = "Request Next HttpRequest ServiceRequest RequestContext";
pub const TAKE_HANDLERS: &str =
    "wrap_fn from_fn from_fn_with_state service_fn get post put delete patch to";
const CONNECTIONS: &str = "WebSocket WebSocketStream TcpStream UnixStream";
/// Parts of the names of the crates whose servers drop a handler when its client leaves.
const SERVERS: &str = "axum hyper tonic tower actix warp poem rocket salvo ntex jsonrpsee";
const ROUTES: &str = "get post put delete patch route endpoint handler debug_handler";

impl Code<'_> {
    pub(super) fn owns_connection(self) -> bool {
        let parameters = self.variables[..self.function.parameters].iter();
        let mut types = parameters.filter_map(|it| it.written_type.as_ref()?.outermost());
        types.any(|it| is_among(it.0, CONNECTIONS))
    }

    /// Not if its package lists its dependencies, and no such server is among them.
    pub(super) fn may_use_server(self) -> bool {
        let package = self.program.index.package_of(self.function.home);
        // The package's own library is always among them.
        let listed = package
            .map(|it| &it.1.dependencies)
            .filter(|it| it.len() > 1);
        listed.is_none_or(|it| it.values().any(|it| has_fragment(&it.name, SERVERS)))
    }

    pub(super) fn is_handler(self) -> bool {
        let function = self.function;
        let takes = |wanted: &dyn Fn(&str, usize) -> bool| {
            let written = self.variables[..function.parameters]
                .iter()
                .filter_map(|it| it.written_type.as_ref());
            written
                .filter_map(|it| it.outermost())
                .any(|(name, arguments)| wanted(name, arguments))
        };
        let gives_response = function
            .returns
            .mentions(&|it| it.ends_with("Response") || it.ends_with("Future"));
        let is_service = function.name == "call" && function.of_trait.as_deref() == Some("Service");
        // Tauri runs a command to its end.
        function.gives_future()
            && !function.attributes.iter().any(|it| it == "command")
            && (is_service
                || self
                    .program
                    .index
                    .is_handler(function.home, function.name.clone())
                || function.attributes.iter().any(|it| is_among(it, ROUTES))
                || takes(&|name, arguments| arguments > 0 && is_among(name, EXTRACTORS))
                || (gives_response && takes(&|name, _| is_among(name, REQUESTS))))
    }
}
