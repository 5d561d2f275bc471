//! PostgreSQL, as far as cancellation goes.
//!
//! A connection runs one statement at a time. A query runs on when its socket closes, and stops
//! only for a cancel request or `statement_timeout`. A cancel request that finds nothing running
//! is forgotten. Unlike the real one, it costs next to nothing.

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use axum::serve::Listener;
use futures_util::stream;
use pgwire::api::auth::StartupHandler;
use pgwire::api::auth::noop::NoopStartupHandler;
use pgwire::api::cancel::{CancelHandler, DefaultCancelHandler};
use pgwire::api::portal::{Format, Portal};
use pgwire::api::query::{ExtendedQueryHandler, SimpleQueryHandler};
use pgwire::api::results::{DataRowEncoder, FieldFormat, FieldInfo, QueryResponse, Response, Tag};
use pgwire::api::stmt::QueryParser;
use pgwire::api::{ClientInfo, ConnectionManager, PgWireServerHandlers, Type};
use pgwire::error::{ErrorInfo, PgWireError, PgWireResult};
use tokio::net::TcpListener;
use tokio::time::sleep;

use crate::service::PRICE_QUERY;

pub async fn serve(mut listener: TcpListener) {
    let server = Server(Arc::new(ConnectionManager::new()));
    loop {
        let (socket, _) = Listener::accept(&mut listener).await;
        tokio::spawn(pgwire::tokio::process_socket(socket, None, server.clone()));
    }
}

#[derive(Clone)]
struct Server(Arc<ConnectionManager>);

struct StatementTimeout(Duration);

impl PgWireServerHandlers for Server {
    fn startup_handler(&self) -> Arc<impl StartupHandler> {
        Arc::new(self.clone())
    }

    fn simple_query_handler(&self) -> Arc<impl SimpleQueryHandler> {
        Arc::new(self.clone())
    }

    fn extended_query_handler(&self) -> Arc<impl ExtendedQueryHandler> {
        Arc::new(self.clone())
    }

    fn cancel_handler(&self) -> Arc<impl CancelHandler> {
        Arc::new(DefaultCancelHandler::new(self.0.clone()))
    }
}

impl NoopStartupHandler for Server {
    fn connection_manager(&self) -> Option<Arc<ConnectionManager>> {
        Some(self.0.clone())
    }
}

#[async_trait]
impl SimpleQueryHandler for Server {
    async fn do_query<C>(&self, client: &mut C, sql: &str) -> PgWireResult<Vec<Response>>
    where
        C: ClientInfo + Unpin + Send + Sync,
    {
        let session = client.session_extensions();
        if matches!(sql, "COMMIT" | "ROLLBACK") {
            session.insert(StatementTimeout(Duration::MAX));
            return Ok(vec![Response::TransactionEnd(Tag::new(sql))]);
        }
        let millis = sql.strip_prefix("BEGIN; SET LOCAL statement_timeout = ");
        let millis = millis.and_then(|millis| millis.parse().ok());
        let limit = Duration::from_millis(millis.ok_or_else(unknown_statement)?);
        session.insert(StatementTimeout(limit));
        Ok(vec![
            Response::TransactionStart(Tag::new("BEGIN")),
            Response::Execution(Tag::new("SET")),
        ])
    }
}

#[async_trait]
impl ExtendedQueryHandler for Server {
    type Statement = ();
    type QueryParser = Server;

    fn query_parser(&self) -> Arc<Server> {
        Arc::new(self.clone())
    }

    async fn do_query<C>(
        &self,
        client: &mut C,
        call: &Portal<()>,
        _: usize,
    ) -> PgWireResult<Response>
    where
        C: ClientInfo + Unpin + Send + Sync,
    {
        let product: Option<i64> = call.parameter(0, &Type::INT8)?;
        let seconds: Option<f64> = call.parameter(1, &Type::FLOAT8)?;
        let takes = Duration::try_from_secs_f64(seconds.unwrap_or(0.0)).unwrap_or_default();
        let limit = client.session_extensions().get::<StatementTimeout>();
        if let Some(limit) = limit.filter(|limit| limit.0 < takes) {
            sleep(limit.0).await;
            return Err(PgWireError::QueryCanceled);
        }
        sleep(takes).await;
        let columns = Arc::new(self.get_result_schema(&(), None)?);
        let mut row = DataRowEncoder::new(columns.clone());
        row.encode_field(&product.map(|product| product.wrapping_add(100)))?;
        let rows = stream::iter([Ok(row.take_row())]);
        Ok(Response::Query(QueryResponse::new(columns, rows)))
    }
}

#[async_trait]
impl QueryParser for Server {
    type Statement = ();

    async fn parse_sql<C>(&self, _: &C, sql: &str, _: &[Option<Type>]) -> PgWireResult<Option<()>>
    where
        C: ClientInfo + Unpin + Send + Sync,
    {
        let known = (sql == PRICE_QUERY).then_some(());
        known.map(Some).ok_or_else(unknown_statement)
    }

    fn get_parameter_types(&self, (): &()) -> PgWireResult<Vec<Type>> {
        Ok(vec![Type::INT8, Type::FLOAT8])
    }

    fn get_result_schema(&self, (): &(), _: Option<&Format>) -> PgWireResult<Vec<FieldInfo>> {
        let price = FieldInfo::new("price".into(), None, None, Type::INT8, FieldFormat::Binary);
        Ok(vec![price])
    }
}

fn unknown_statement() -> PgWireError {
    let message = "the stand-in knows only the gateway's own statements";
    let error = ErrorInfo::new("ERROR".into(), "0A000".into(), message.into());
    PgWireError::UserError(Box::new(error))
}
