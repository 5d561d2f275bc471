//! Sends slow requests through the answer's layers, and compares with a model of the limits.

use std::io;
use std::time::Duration;

use axum::Router;
use axum::body::{Body, Bytes};
use axum::extract::{FromRequest, Request};
use axum::http::header::CONTENT_LENGTH;
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use axum::routing::{any, post};
use futures::future::join_all;
use futures::{StreamExt, stream};
use grader::scenarios::Draw;
use grader::time::{elapsed, millis, secs, tasks_left, virtual_time_once};
use grader::{Outcome, ensure, scene};
use tokio::time::sleep;
use tower::ServiceExt;

static PIECE: [u8; 60_000] = [0; 60_000];

pub type Answer = fn(Router, Limits) -> Router;

/// Methods and paths. `/files/c` is a nested route, `/service/d` is in a nested service, and
/// `/other` and `/` go to the fallback handler.
pub const TARGETS: [(&str, &str); 9] = [
    ("POST", "/a"),
    ("POST", "/b"),
    ("GET", "/b"),
    ("PUT", "/files/c"),
    ("POST", "/other"),
    ("GET", "/"),
    ("DELETE", "/service/d"),
    ("OPTIONS", "/b"),
    ("HEAD", "/b"),
];

#[derive(Clone, Copy)]
pub struct Limits {
    pub handlers: usize,
    pub head: Duration,
    pub silence: Duration,
    pub download: Duration,
}

/// A body is the list of the pauses before its pieces, in seconds. A pause begins with the read.
#[derive(Clone, Default)]
pub struct Visit {
    pub arrives: Duration,
    /// An index into [`TARGETS`].
    pub target: usize,
    /// What the handler answers, once it has read the upload.
    pub status: StatusCode,
    /// The handler waits so long before it reads the upload.
    pub handler_rests: Duration,
    /// The client waits so long before each read of the handler's response.
    pub client_rests: Duration,
    /// The request and the response have a `content-length`.
    pub has_length: bool,
    pub upload: Vec<u64>,
    pub work: Duration,
    pub download: Vec<u64>,
}

#[derive(PartialEq)]
struct Seen {
    status: StatusCode,
    head_at: Duration,
    pieces: usize,
    is_whole: bool,
    end_at: Duration,
}

/// Every limit and arrival has its own fraction of a second, so that there are no ties.
pub fn any_visits(draw: &mut Draw) -> (Limits, Vec<Visit>) {
    let limits = Limits {
        handlers: 1 + draw.index(3),
        head: secs(draw.pick(&[5, 12, 40, 2, 0])) + millis(300),
        silence: secs(draw.pick(&[2, 1, 6, 20, 0])) + millis(20),
        download: secs(draw.pick(&[8, 3, 30, 0])) + millis(700),
    };
    let body = |draw: &mut Draw| {
        Vec::from_iter((0..draw.size(5)).map(|_| draw.pick(&[1, 0, 2, 2, 3, 7, 25])))
    };
    let mut second = 0;
    let visits = (0..=draw.size(4) as u64).map(|number| {
        second += draw.pick(&[0, 0, 1, 3, 3600]);
        Visit {
            arrives: secs(second) + millis(number),
            // Not HEAD, whose response has no body.
            target: draw.index(TARGETS.len() - 1),
            status: StatusCode::from_u16(draw.pick(&[200, 200, 206, 404, 408, 500, 504])).unwrap(),
            handler_rests: secs(draw.pick(&[0, 0, 0, 0, 1, 3, 9])),
            client_rests: secs(draw.pick(&[0, 0, 0, 1, 4, 9, 35])),
            has_length: draw.one_in(3),
            upload: body(draw),
            work: secs(draw.pick(&[0, 1, 2, 4, 60])),
            download: body(draw),
        }
    });
    (limits, visits.collect())
}

fn paced(pauses: Vec<u64>) -> Body {
    Body::from_stream(stream::iter(pauses).then(|pause| async move {
        sleep(secs(pause)).await;
        io::Result::Ok(PIECE.as_slice())
    }))
}

impl Visit {
    fn headers(&self, body: &[u64]) -> HeaderMap {
        let length = (CONTENT_LENGTH, (body.len() * PIECE.len()).into());
        HeaderMap::from_iter(self.has_length.then_some(length))
    }
}

async fn handler(request: Request) -> Response {
    let visit = request.extensions().get::<Visit>().unwrap().clone();
    if !visit.handler_rests.is_zero() {
        sleep(visit.handler_rests).await;
    }
    if Bytes::from_request(request, &()).await.is_err() {
        return StatusCode::BAD_REQUEST.into_response();
    }
    sleep(visit.work).await;
    let headers = visit.headers(&visit.download);
    (visit.status, headers, paced(visit.download)).into_response()
}

async fn send(app: Router, visit: &Visit) -> Seen {
    sleep(visit.arrives).await;
    let (method, path) = TARGETS[visit.target];
    let request = Request::builder().method(method).uri(path);
    let request = request.extension(visit.clone());
    let mut request = request.body(paced(visit.upload.clone())).unwrap();
    *request.headers_mut() = visit.headers(&visit.upload);
    let Ok(response) = app.oneshot(request).await;
    let mut seen = Seen::empty(response.status(), elapsed());
    let mut body = response.into_body().into_data_stream();
    while seen.is_whole {
        if !visit.client_rests.is_zero() && seen.status == visit.status {
            sleep(visit.client_rests).await;
        }
        let Some(piece) = body.next().await else {
            break;
        };
        seen.is_whole = piece.is_ok();
        seen.pieces += usize::from(seen.is_whole && seen.status == visit.status);
    }
    seen.end_at = elapsed();
    seen
}

impl Seen {
    fn empty(status: StatusCode, at: Duration) -> Seen {
        Seen {
            status,
            head_at: at,
            pieces: 0,
            is_whole: true,
            end_at: at,
        }
    }

    /// What the task asks for, if the handler can start at `start`.
    fn right(visit: &Visit, start: Duration, limits: Limits) -> Seen {
        let start = start + visit.handler_rests;
        let (_, uploaded, read_at) = transfer(
            &visit.upload,
            start,
            Duration::ZERO,
            limits.silence,
            Duration::MAX,
        );
        let head_at = read_at + if uploaded { visit.work } else { Duration::ZERO };
        let give_up = visit.arrives.saturating_add(limits.head);
        if head_at > give_up {
            return Seen::empty(StatusCode::SERVICE_UNAVAILABLE, give_up);
        } else if !uploaded {
            return Seen::empty(StatusCode::BAD_REQUEST, head_at);
        }
        let deadline = head_at.saturating_add(limits.download);
        let (pieces, is_whole, end_at) = transfer(
            &visit.download,
            head_at,
            visit.client_rests,
            limits.silence,
            deadline,
        );
        Seen {
            status: visit.status,
            head_at,
            pieces,
            is_whole,
            end_at,
        }
    }

    fn body(&self) -> String {
        let end = if self.is_whole { "ends" } else { "fails" };
        format!("{end} at {:?} (pieces: {})", self.end_at, self.pieces)
    }
}

/// How many pieces arrive, whether that is all of them, and when the body ends.
fn transfer(
    pauses: &[u64],
    mut now: Duration,
    rests: Duration,
    silence: Duration,
    deadline: Duration,
) -> (usize, bool, Duration) {
    for (count, pause) in pauses.iter().enumerate() {
        now += rests;
        if now > deadline {
            return (count, false, now);
        }
        let limit = deadline.min(now.saturating_add(silence));
        now += secs(*pause);
        if now > limit {
            return (count, false, limit);
        }
    }
    (pauses.len(), true, now + rests)
}

fn tell(limits: Limits, visits: &[Visit]) -> String {
    let mut told = format!(
        "The limits were: handlers {}, head {:?}, silence {:?}, download {:?}.",
        limits.handlers, limits.head, limits.silence, limits.download
    );
    for (number, visit) in (1..).zip(visits) {
        if number > 8 {
            return told + &format!(" And so on, for {} requests.", visits.len());
        }
        let (method, path) = TARGETS[visit.target];
        told += &format!(
            " Request {number}, {method} {path}, came at {:?}, for {:?} of work.",
            visit.arrives, visit.work
        );
        if matches!(path, "/other" | "/") {
            told += " It went to the fallback handler.";
        }
        if visit.status != StatusCode::OK {
            told += &format!(" Its handler would answer {}.", visit.status);
        }
        if visit.has_length {
            told += " Both bodies had a content-length.";
        }
        if !visit.handler_rests.is_zero() {
            told += &format!(
                " Its handler was busy for {:?} before it read.",
                visit.handler_rests
            );
        }
        if !visit.client_rests.is_zero() {
            told += &format!(
                " Its client was busy for {:?} before each read.",
                visit.client_rests
            );
        }
        for (name, pauses) in [("Its", &visit.upload), ("Its response's", &visit.download)] {
            if !pauses.is_empty() {
                told +=
                    &format!(" {name} body came in pieces, after pauses of {pauses:?} seconds.");
            }
        }
    }
    told
}

/// The visits are in the order of their arrival.
pub fn judge(answer: Answer, limits: Limits, visits: &[Visit]) -> Outcome {
    scene(tell(limits, visits));
    virtual_time_once(async {
        let routes = Router::new()
            .route("/a", post(handler))
            .route("/b", any(handler))
            .nest("/files", Router::new().route("/c", any(handler)))
            .nest_service("/service", any(handler))
            .fallback(handler);
        // `axum::serve` does this too. Without it, each request would get new layers.
        let app = answer(routes, limits).with_state(());
        let seen = join_all(visits.iter().map(|visit| send(app.clone(), visit))).await;
        drop(app);

        let mut free_at = vec![Duration::ZERO; limits.handlers.min(visits.len())];
        for (number, (visit, mut seen)) in (1..).zip(visits.iter().zip(seen)) {
            let mut never = limits.head.saturating_add(visit.arrives + secs(1));
            let place = free_at.iter_mut().min().unwrap_or(&mut never);
            let start = visit.arrives.max(*place);
            let right = Seen::right(visit, start, limits);
            *place = right.head_at.max(start);
            let hint = match right.status {
                _ if seen.status == StatusCode::BAD_REQUEST => {
                    "The handler answers 400 when its read fails. Does the upload's limit start again with each piece?"
                }
                _ if start > visit.arrives && seen.head_at < right.head_at => {
                    "It had to wait for another handler. Do all routes, and the fallback, share one limit?"
                }
                StatusCode::SERVICE_UNAVAILABLE if start > visit.arrives => {
                    "It had to wait for another handler. Does the timeout count that wait?"
                }
                StatusCode::BAD_REQUEST => {
                    "The handler answers 400 when its read fails. What limits a pause in the upload?"
                }
                _ => "Which limit applies before the response's head, and with which status?",
            };
            let (status, at, got, got_at) =
                (right.status, right.head_at, seen.status, seen.head_at);
            ensure!(
                (status, at) == (got, got_at),
                expected = "request {number} gets {status} at {at:?}",
                got = "{got} at {got_at:?}",
                hint = "{hint}",
            );
            // A client that has every piece, and asks for the end too late, may get either ending.
            seen.is_whole |= right.is_whole && right.end_at - right.head_at > limits.download;
            let (expected, got) = (right.body(), seen.body());
            ensure!(
                seen == right,
                expected = "the body of response {number} {expected}",
                got = "it {got}",
                hint = "One limit starts again with each piece, and one does not. Does the body have both, and when does each begin?",
            );
        }
        ensure!(
            tasks_left().await == 0,
            expected = "no task is left when every response has ended",
            got = "a task was still alive",
            hint = "What stops a spawned handler when its request times out?",
        );
        Ok(())
    })
}
