//! A bank that treats each attempt as its scenario says, behind a real reqwest client.

use std::future::pending;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use futures::future::LocalBoxFuture;
use grader::scenarios::Draw;
use grader::time::{elapsed, secs, within};
use grader::{Outcome, ensure, fail, scene};
use reqwest::Client;
use reqwest::redirect::Policy;
use tokio::io::{self, AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::{UnixListener, UnixStream};
use tokio::time::sleep;
use tower::BoxError;
use tower::util::MapFutureLayer;

use crate::http::{hold_the_clock, listen, paced};

const CONNECT_TIMEOUT: Duration = secs(1);
const RECEIPT: &str = " receipt 81: 5 €\0\r\n";
const ORDER: &str = " 2 teas & 1 café, 50% off\n";
const LONG: usize = 70_000;

/// It takes the order, and returns the `Debug` form of the `Payment`.
pub type Answer = for<'a> fn(&'a Client, &'a str, Limits) -> LocalBoxFuture<'a, String>;

/// The clock moves in whole seconds, so a limit is rounded up. An attempt's limit is then even, and a
/// response takes an odd time or none.
#[derive(Clone, Copy)]
pub struct Limits {
    pub attempts: u32,
    pub per_attempt: Duration,
    pub pause: Duration,
}

/// What happens to one attempt.
#[derive(Clone, Copy)]
pub enum Fate {
    /// The seconds before the response's head, and from then to the end of its body.
    Receipt(u64, u64),
    /// With an empty body.
    Status(u16),
    /// The connection closes inside the body of a status other than 200.
    BrokenBody(u16),
    /// The body of a status other than 200 never ends.
    SilentBody(u16),
    Refused,
    /// Connecting fails in another way.
    Unreachable(io::ErrorKind),
    /// The response is not HTTP.
    Garbage,
    NeverConnects,
    Closed,
    HalfReceipt,
    /// The whole receipt at once, with no `content-length`.
    Chunks,
    /// With a whole body that is not UTF-8.
    Latin1(u16),
    LongReceipt,
}

impl Fate {
    fn tell(self) -> String {
        match self {
            Fate::Receipt(head, body) => {
                format!("status 200 after {head}s, and the whole receipt {body}s later")
            }
            Fate::Status(status) => format!("status {status}, with an empty body"),
            Fate::BrokenBody(status) => {
                format!("status {status}, but the connection closes inside the body")
            }
            Fate::SilentBody(status) => format!("status {status}, with a body that never ends"),
            Fate::Chunks => "status 200, with the whole receipt in two chunks".into(),
            Fate::Latin1(status) => format!("status {status}, with a whole body that is not UTF-8"),
            Fate::LongReceipt => format!("status 200, with a receipt of {LONG} bytes"),
            Fate::Refused => "the connection is refused".into(),
            Fate::Unreachable(kind) => format!("connecting fails with `{kind:?}`"),
            Fate::Garbage => "the bank reads the request, and its answer is not HTTP".into(),
            Fate::NeverConnects => "the client's connect_timeout of 1s runs out".into(),
            Fate::Closed => "the bank reads the request, and closes the connection".into(),
            Fate::HalfReceipt => "status 200, but the connection closes inside the receipt".into(),
        }
    }
}

#[derive(Default)]
struct Bank {
    fates: Vec<Fate>,
    began: Vec<Duration>,
    requests: Vec<Request>,
}

struct Request {
    line: String,
    keys: Vec<String>,
    body: String,
}

type Shared = Arc<Mutex<Bank>>;

impl Bank {
    fn latest_fate(&self) -> Fate {
        let fate = self.fates.get(self.began.len() - 1);
        fate.copied().unwrap_or(Fate::Receipt(0, 0))
    }
}

/// Each response closes its connection, so each attempt comes through here.
async fn connect<T>(
    bank: Shared,
    connecting: impl Future<Output = Result<T, BoxError>>,
) -> Result<T, BoxError> {
    bank.lock().unwrap().began.push(elapsed());
    // An answer that never stops trying must not stop the clock.
    if bank.lock().unwrap().began.len() < 20 {
        hold_the_clock();
    }
    let fate = bank.lock().unwrap().latest_fate();
    match fate {
        Fate::Refused => Err(io::Error::from(io::ErrorKind::ConnectionRefused).into()),
        Fate::Unreachable(kind) => Err(io::Error::from(kind).into()),
        Fate::NeverConnects => pending().await,
        _ => connecting.await,
    }
}

async fn accept(listener: UnixListener, bank: Shared) {
    while let Ok((stream, _)) = listener.accept().await {
        tokio::spawn(respond(BufReader::new(stream), bank.clone()));
    }
}

async fn read(stream: &mut BufReader<UnixStream>) -> io::Result<Request> {
    let (mut line, mut keys, mut length) = (String::new(), Vec::new(), 0);
    stream.read_line(&mut line).await?;
    loop {
        let mut header = String::new();
        stream.read_line(&mut header).await?;
        match header.split_once(':') {
            Some(("idempotency-key", key)) => keys.push(key.trim().to_owned()),
            Some(("content-length", bytes)) => length = bytes.trim().parse().unwrap(),
            Some(_) => {}
            None => break,
        }
    }
    let mut body = String::new();
    stream.take(length).read_to_string(&mut body).await?;
    Ok(Request { line, keys, body })
}

async fn respond(mut stream: BufReader<UnixStream>, bank: Shared) -> io::Result<()> {
    let fate = bank.lock().unwrap().latest_fate();
    let request = read(&mut stream).await?;
    bank.lock().unwrap().requests.push(request);
    let head = |status: u16, length: usize| {
        let fixed = "connection: close\r\nretry-after: 7";
        format!("HTTP/1.1 {status} \r\n{fixed}\r\ncontent-length: {length}\r\n\r\n")
    };
    let (start, rest) = RECEIPT.split_at(4);
    let first_half = head(200, RECEIPT.len()) + start;
    let writes = match fate {
        Fate::Receipt(head, body) => vec![(head, first_half), (body, rest.to_owned())],
        Fate::Status(status) => vec![(0, head(status, 0))],
        Fate::BrokenBody(status) => vec![(0, head(status, 9))],
        Fate::SilentBody(status) => vec![(0, head(status, 9)), (999, String::new())],
        Fate::Chunks => {
            let head = "HTTP/1.1 200 \r\nconnection: close\r\ntransfer-encoding: chunked\r\n\r\n";
            let chunks = [start, rest, ""].map(|it| format!("{:x}\r\n{it}\r\n", it.len()));
            vec![(0, head.to_owned() + &chunks.concat())]
        }
        Fate::Latin1(status) => {
            hold_the_clock();
            return stream
                .write_all(&[head(status, 4).as_bytes(), b"caf\xe9"].concat())
                .await;
        }
        Fate::LongReceipt => vec![(0, head(200, LONG) + &"x".repeat(LONG))],
        Fate::HalfReceipt => vec![(0, first_half)],
        Fate::Garbage => vec![(0, "paid\r\n\r\n".to_owned())],
        Fate::Closed | Fate::Refused | Fate::Unreachable(_) | Fate::NeverConnects => Vec::new(),
    };
    for (pause, text) in writes {
        sleep(secs(pause)).await;
        hold_the_clock();
        stream.write_all(text.as_bytes()).await?;
    }
    Ok(())
}

pub fn any_bank(draw: &mut Draw) -> (Limits, Vec<Fate>) {
    let limits = Limits {
        attempts: draw.pick(&[1, 2, 2, 3, 3, 4, 0]),
        per_attempt: secs(draw.pick(&[2, 4])),
        pause: secs(draw.pick(&[1, 0, 3])),
    };
    let fates = (0..limits.attempts).map(|_| match draw.index(11) {
        0 => Fate::Receipt(0, draw.pick(&[0, 1, 3, 99])),
        1 => Fate::Receipt(draw.pick(&[1, 3, 99]), draw.pick(&[0, 2])),
        2 => Fate::Status(draw.pick(&[503, 500, 409, 429, 202, 204])),
        3 => Fate::Status(402),
        4 | 5 => Fate::Refused,
        6 => Fate::NeverConnects,
        7 => Fate::Closed,
        8 => Fate::BrokenBody(draw.pick(&[402, 503])),
        9 => Fate::SilentBody(draw.pick(&[402, 503])),
        _ => Fate::HalfReceipt,
    });
    (limits, fates.collect())
}

/// The result, when it is returned, and when each attempt begins.
///
/// An answer may wait for a body that it does not need. `waits` says whether it does so after a
/// 402, and after another status.
fn right(limits: Limits, fates: &[Fate], waits: [bool; 2]) -> (String, Duration, Vec<Duration>) {
    let whole = |time: Duration| {
        secs(
            time.as_secs()
                .saturating_add(u64::from(time.subsec_nanos() > 0)),
        )
    };
    let limits = Limits {
        per_attempt: whole(limits.per_attempt),
        pause: whole(limits.pause),
        ..limits
    };
    let (mut result, mut now, mut began) = ("NotSent", Duration::ZERO, Vec::new());
    for fate in fates {
        if !began.is_empty() {
            now += limits.pause;
        }
        began.push(now);
        if matches!(*fate, Fate::SilentBody(status) if waits[usize::from(status != 402)]) {
            now += limits.per_attempt;
        }
        match *fate {
            Fate::Receipt(head, body) if secs(head + body) < limits.per_attempt => {
                return (format!("Paid({RECEIPT:?})"), now + secs(head + body), began);
            }
            Fate::Chunks => return (format!("Paid({RECEIPT:?})"), now, began),
            Fate::Status(200) => return (r#"Paid("")"#.into(), now, began),
            Fate::LongReceipt => return (format!("Paid({:?})", "x".repeat(LONG)), now, began),
            // The task does not say how such a receipt becomes a `String`.
            Fate::Latin1(200) => return ("Paid".into(), now, began),
            Fate::Latin1(402)
            | Fate::Status(402)
            | Fate::BrokenBody(402)
            | Fate::SilentBody(402) => {
                return ("Declined".into(), now, began);
            }
            Fate::Receipt(..) => (result, now) = ("Unknown", now + limits.per_attempt),
            Fate::BrokenBody(_) | Fate::SilentBody(_) => result = "Unknown",
            Fate::Status(_)
            | Fate::Latin1(_)
            | Fate::Closed
            | Fate::Garbage
            | Fate::HalfReceipt => result = "Unknown",
            Fate::NeverConnects => now += CONNECT_TIMEOUT,
            Fate::Refused | Fate::Unreachable(_) => {}
        }
    }
    (result.into(), now, began)
}

/// There is a fate for each attempt that a right answer makes. The order is paid `calls` times.
pub fn judge(answer: Answer, limits: Limits, fates: &[Fate], calls: usize) -> Outcome {
    judge_order(answer, ORDER, limits, fates, calls)
}

pub fn judge_order(
    answer: Answer,
    order: &str,
    limits: Limits,
    fates: &[Fate],
    calls: usize,
) -> Outcome {
    let mut told = format!(
        "The limits were: attempts {}, per_attempt {:?}, pause {:?}.",
        limits.attempts, limits.per_attempt, limits.pause
    );
    for (number, fate) in (1..).zip(fates) {
        told += &format!(" Attempt {number}: {}.", fate.tell());
    }
    if order != ORDER {
        told += &format!(" The order was {order:?}.");
    }
    scene(told);
    paced(Box::pin(async {
        let ((listener, client), bank) = (listen(), Shared::default());
        tokio::spawn(accept(listener, bank.clone()));
        let gate = bank.clone();
        let gate = MapFutureLayer::new(move |connecting| connect(gate.clone(), connecting));
        let client = client
            .connect_timeout(CONNECT_TIMEOUT)
            .redirect(Policy::none());
        let client = client.connector_layer(gate).build().unwrap();
        let mut used_keys = Vec::new();
        for _ in 0..calls {
            bank.lock().unwrap().fates = fates.to_vec();
            let allowed = [[false, false], [false, true], [true, false], [true, true]];
            let allowed = allowed.map(|waits| right(limits, fates, waits));
            let (start, (right, right_at, _)) = (elapsed(), &allowed[0]);
            let Some(result) = within(secs(40), answer(&client, order, limits)).await else {
                fail!(
                    expected = "{right:.80} at {right_at:?}",
                    got = "it had not returned after 40s",
                    hint = "What limits an attempt, including the wait for the receipt?",
                );
            };
            let at = elapsed() - start;
            let seen = std::mem::take(&mut *bank.lock().unwrap());
            same_request(&seen.requests, order, &mut used_keys)?;
            let began = Vec::from_iter(seen.began.iter().map(|at| *at - start));
            let same = allowed.iter().find(|it| it.1 == at && it.2 == began);
            let (right, right_at, right_began) = same.unwrap_or(&allowed[0]).clone();
            ensure!(
                began == right_began,
                expected = "attempts begin at {right_began:?}",
                got = "they began at {began:?}, and it returned {result:.80}",
                hint = "Which results are final? How long may an attempt last, with its body?",
            );
            ensure!(
                result == right || (right == "Paid" && result.starts_with("Paid(")),
                expected = "{right:.80}",
                got = "{result:.80}",
                hint = "Think of every attempt, not only the last. Can the bank have received one?",
            );
            ensure!(
                at == right_at,
                expected = "{right:.80} at {right_at:?}",
                got = "the same at {at:?}",
                hint = "Is there a pause after the last attempt? Does its limit include the body?",
            );
        }
        Ok(())
    }))
}

fn same_request(requests: &[Request], order: &str, used_keys: &mut Vec<String>) -> Outcome {
    for Request { line, keys, body } in requests {
        let (line, first) = (line.trim(), &requests[0].keys);
        ensure!(
            line.starts_with("POST /payments ") && body == order,
            expected = "a POST to /payments with the order as its body",
            got = "{line} with {body:?}",
            hint = "Is the request built in full for each attempt?",
        );
        ensure!(
            keys.len() == 1 && keys == first,
            expected = "each attempt has one Idempotency-Key, and it is the same one",
            got = "the first had {first:?}, and one had {keys:?}",
            hint = "How does the bank recognise an attempt as a repeat?",
        );
        ensure!(
            !used_keys.contains(&keys[0]),
            expected = "a second call of `pay` for the same order has a new key",
            got = "it used {keys:?} again",
            hint = "A customer may buy the same thing twice. Where does the key come from?",
        );
        ensure!(
            keys[0]
                .strip_prefix("key-")
                .is_some_and(|it| it.parse::<u32>().is_ok()),
            expected = "the key is one that `new_key` returned",
            got = "it was {keys:?}",
            hint = "Is the result of `new_key` sent as it is?",
        );
    }
    used_keys.extend(requests.iter().map(|request| request.keys[0].clone()));
    Ok(())
}
