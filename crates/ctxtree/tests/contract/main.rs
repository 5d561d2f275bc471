//! The rules of the contract, on virtual time and on real threads.

mod callbacks;
mod causes;
mod clocks;
mod deadlines;
mod grpc_timeout;
mod probes;
mod scope;
mod scripts;
mod threads;
mod token;
mod user_code;
mod values;
mod waiting;
mod wrapped_errors;
