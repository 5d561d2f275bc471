#[path = "../incident.rs"]
mod answer;

use std::sync::Arc;

use futures::future::BoxFuture;
use grader::Outcome;
use grader::scenarios::generated;
use tokio::io::DuplexStream;
use world::incident::{self, Service};
use world::shop::{Error, Reply, Request, World};

grader::checks![
    the_dashboard_is_true,
    answers_come_in_time,
    the_index_is_not_overloaded,
    charges_can_be_traced,
    prices_follow_the_supplier,
    exports_are_complete,
    customers_see_their_own_balance,
    a_deployment_loses_nothing,
];

struct Answer(answer::Service);

impl Service for Answer {
    fn handle(&self, id: u64, request: Request) -> BoxFuture<'_, Result<Reply, Error>> {
        Box::pin(self.0.handle(id, request))
    }

    fn shutdown(&self) -> BoxFuture<'_, ()> {
        Box::pin(self.0.shutdown())
    }
}

fn start(world: Arc<World>, feed: DuplexStream) -> Arc<dyn Service> {
    Arc::new(Answer(answer::Service::start(world, feed)))
}

fn the_dashboard_is_true() -> Outcome {
    generated(30, |draw| incident::load(start, draw))
}

fn answers_come_in_time() -> Outcome {
    generated(120, |draw| incident::delivery(start, draw))
}

fn the_index_is_not_overloaded() -> Outcome {
    generated(60, |draw| incident::search(start, draw))
}

fn charges_can_be_traced() -> Outcome {
    generated(40, |draw| incident::charges(start, draw))
}

fn prices_follow_the_supplier() -> Outcome {
    generated(40, |draw| incident::prices(start, draw))
}

fn exports_are_complete() -> Outcome {
    generated(100, |draw| incident::exports(start, draw))
}

fn customers_see_their_own_balance() -> Outcome {
    generated(80, |draw| incident::balances(start, draw))
}

fn a_deployment_loses_nothing() -> Outcome {
    generated(100, |draw| incident::shutdown(start, draw))?;
    generated(40, |draw| incident::backlog(start, draw))
}
