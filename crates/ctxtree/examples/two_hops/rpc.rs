//! A gRPC service with one method, which takes a number and streams numbers. It stands in for
//! what you would generate from a `.proto` file, and knows nothing of contexts.

use bytes::{Buf, BufMut};
use futures_util::stream::BoxStream;
use http::uri::PathAndQuery;
use tonic::client::GrpcService;
use tonic::codec::{Codec, DecodeBuf, Decoder, EncodeBuf, Encoder};
use tonic::service::Routes;
use tonic::{Request, Response, Status, Streaming};
use tower::BoxError;

const PATH: &str = "/example.Counter/Count";

pub type Numbers = BoxStream<'static, Result<u64, Status>>;

pub fn routes<F>(handler: impl Fn(Request<u64>) -> F + Clone + Send + Sync + 'static) -> Routes
where
    F: Future<Output = Result<Response<Numbers>, Status>> + Send + 'static,
{
    let serve = move |request: axum::extract::Request| async move {
        let mut grpc = tonic::server::Grpc::new(BigEndian);
        let handler = tower::service_fn(handler);
        grpc.server_streaming(handler, request).await
    };
    Routes::from(axum::Router::new().route(PATH, axum::routing::post(serve)))
}

pub async fn count<S>(channel: S, up_to: u64) -> Result<Streaming<u64>, Status>
where
    S: GrpcService<tonic::body::Body, ResponseBody: Send + 'static>,
    <S::ResponseBody as http_body::Body>::Error: Into<BoxError>,
{
    let mut grpc = tonic::client::Grpc::new(channel);
    let ready = grpc.ready().await;
    ready.map_err(|error| Status::unknown(error.into().to_string()))?;
    let (request, path) = (Request::new(up_to), PathAndQuery::from_static(PATH));
    let response = grpc.server_streaming(request, path, BigEndian).await?;
    Ok(response.into_inner())
}

struct BigEndian;

impl Codec for BigEndian {
    type Encode = u64;
    type Decode = u64;
    type Encoder = BigEndian;
    type Decoder = BigEndian;

    fn encoder(&mut self) -> BigEndian {
        BigEndian
    }

    fn decoder(&mut self) -> BigEndian {
        BigEndian
    }
}

impl Encoder for BigEndian {
    type Item = u64;
    type Error = Status;

    fn encode(&mut self, number: u64, message: &mut EncodeBuf<'_>) -> Result<(), Status> {
        message.put_u64(number);
        Ok(())
    }
}

impl Decoder for BigEndian {
    type Item = u64;
    type Error = Status;

    fn decode(&mut self, message: &mut DecodeBuf<'_>) -> Result<Option<u64>, Status> {
        let number = message.try_get_u64().map(Some);
        number.map_err(|_| Status::internal("a message is shorter than a number"))
    }
}
