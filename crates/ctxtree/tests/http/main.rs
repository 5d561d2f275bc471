//! The server's layer, the client's, and serving.

mod bounded;
mod clean_up;
mod client;
mod grpc;
mod layer;
mod peers;
mod reports;
#[path = "../../examples/two_hops/rpc.rs"]
mod rpc;
mod serving;
mod sockets;
mod storm;
mod wind_down;
