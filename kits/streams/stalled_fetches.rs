//! The scenarios and clauses of `streams/stalled_fetches`.

use std::io::{self, ErrorKind};
use std::sync::Arc;
use std::time::Duration;

use futures::future::{BoxFuture, LocalBoxFuture};
use grader::scenarios::Draw;
use grader::time::{elapsed, millis, secs, tasks_left, virtual_time_once, within};
use grader::{Outcome, ensure, fail, scene};
use tokio::sync::Semaphore;
use tokio::time::sleep;

use crate::source::{ERROR_KINDS, Shared, told_values, values};

pub type Answer = fn(Vec<u32>, usize, Site) -> LocalBoxFuture<'static, io::Result<()>>;

const FETCH: usize = 0;
const SAVE: usize = 1;
const NAMES: [&str; 2] = ["fetch", "save"];

/// Both arrays are by `FETCH` and `SAVE`.
#[derive(Clone, Copy)]
struct Page {
    takes: [Duration; 2],
    fails: [bool; 2],
}

#[derive(Clone)]
struct Scenario {
    pages: Vec<Page>,
    limit: usize,
    connections: Option<usize>,
    dropped_at: Option<Duration>,
    /// What `fetch` returns for the first pages. The others have their ordinary [`text`].
    texts: Vec<String>,
    /// The ids count down from `u32::MAX`, and not up from 0.
    counts_down: bool,
    error_kind: ErrorKind,
    /// `fetch` and `save` begin when they are called, as `spawn_blocking` does.
    is_eager: bool,
}

fn text(page: usize) -> String {
    format!("page {page}\n")
}

fn four_pages(save_takes: Duration) -> Scenario {
    let page = |fetch_takes| Page {
        takes: [secs(fetch_takes), save_takes],
        fails: [false; 2],
    };
    Scenario {
        pages: Vec::from([1, 2, 6, 3].map(page)),
        limit: 3,
        connections: None,
        dropped_at: None,
        texts: Vec::new(),
        counts_down: false,
        error_kind: ErrorKind::Other,
        is_eager: false,
    }
}

pub fn slow_saves(answer: Answer) -> Outcome {
    let mut scenario = four_pages(secs(4));
    scenario.check(answer)?;
    scenario.is_eager = true;
    scenario.check(answer)
}

pub fn shared_pool(answer: Answer) -> Outcome {
    let mut scenario = four_pages(millis(100));
    scenario.connections = Some(1);
    scenario.check(answer)
}

pub fn failure(answer: Answer) -> Outcome {
    let mut scenario = four_pages(secs(4));
    scenario.pages[1].fails[FETCH] = true;
    scenario.check(answer)?;
    for kind in ERROR_KINDS {
        for call in [FETCH, SAVE] {
            let mut scenario = four_pages(secs(4));
            scenario.pages[1].fails[call] = true;
            scenario.error_kind = kind;
            scenario.check(answer)?;
        }
    }
    // The largest limit. The failure ends the run as soon as the fetches have been counted.
    scenario.pages.resize(1001, scenario.pages[2]);
    scenario.limit = 1000;
    scenario.check(answer)?;
    // Every page that the limit allows waits behind the first save, and then the last fetch fails.
    let mut scenario = four_pages(secs(4));
    scenario.pages.truncate(2);
    scenario.pages.resize(1000, scenario.pages[1]);
    scenario.pages[999].takes[FETCH] = secs(3);
    scenario.pages[999].fails[FETCH] = true;
    scenario.limit = 1000;
    scenario.check(answer)
}

pub fn any(draw: &mut Draw, answer: Answer) -> Outcome {
    let may_fail = draw.one_in(2);
    let mut pages = Vec::from_iter((0..draw.size(6)).map(|_| Page {
        takes: [draw.delay(), draw.delay()],
        fails: [may_fail && draw.one_in(5), may_fail && draw.one_in(5)],
    }));
    let mut limit = draw.pick(&[1, 2, 2, 3, 3, 4, 1000]);
    if draw.one_in(25) {
        pages.splice(0..0, pages.first().copied().into_iter().cycle().take(150));
        limit = draw.pick(&[limit, 140]);
    }
    let scenario = Scenario {
        texts: values(draw, pages.len(), text, &["", " \n"].map(String::from)),
        counts_down: draw.one_in(3),
        error_kind: draw.pick(&ERROR_KINDS[..12]),
        is_eager: draw.one_in(2),
        pages,
        limit,
        connections: draw.one_in(4).then(|| 1 + draw.index(2)),
        dropped_at: draw.one_in(5).then(|| draw.delay()),
    };
    scenario.check(answer)
}

/// The two calls that the answer makes.
#[derive(Clone)]
pub struct Site {
    scenario: Arc<Scenario>,
    pool: Arc<Semaphore>,
    events: Shared<Vec<Event>>,
}

struct Event {
    at: Duration,
    call: usize,
    id: usize,
    what: What,
}

#[derive(PartialEq)]
enum What {
    Began,
    /// It has its connection, and can finish at this time.
    Due(Duration),
    Succeeded,
    Failed,
}

impl Site {
    pub fn fetch(&self, id: u32) -> BoxFuture<'static, io::Result<String>> {
        let id = self.scenario.renumber(id) as usize;
        let (call, text) = (
            self.call(FETCH, Box::new(move |_| id)),
            self.scenario.text(id),
        );
        Box::pin(async move { call.await.map(|()| text) })
    }

    pub fn save(&self, page: String) -> BoxFuture<'static, io::Result<()>> {
        self.call(SAVE, Box::new(move |site| site.page_with(&page)))
    }

    /// Of the fetched pages with this text, the first that has had no save.
    fn page_with(&self, text: &str) -> usize {
        let events = self.events.get();
        let fetched = events
            .iter()
            .filter(|it| it.call == FETCH && it.what == What::Succeeded);
        let alike = fetched
            .map(|it| it.id)
            .filter(|id| self.scenario.text(*id) == text);
        let id = alike.min_by_key(|id| events.iter().any(|it| (it.call, it.id) == (SAVE, *id)));
        id.expect("`save` is given a page that `fetch` returned")
    }

    fn note(&self, call: usize, id: usize, what: What) {
        let at = elapsed();
        self.events.get().push(Event { at, call, id, what });
    }

    fn call(&self, call: usize, page: FindPage) -> BoxFuture<'static, io::Result<()>> {
        let begin = move |site: &Site| {
            let id = page(site);
            site.note(call, id, What::Began);
            id
        };
        let (site, begun) = (self.clone(), self.scenario.is_eager.then(|| begin(self)));
        Box::pin(async move {
            let id = begun.unwrap_or_else(|| begin(&site));
            let Page { takes, fails } = site.scenario.pages[id];
            let _connection = site.pool.acquire().await;
            site.note(call, id, What::Due(elapsed() + takes[call]));
            if !takes[call].is_zero() {
                sleep(takes[call]).await;
            }
            if fails[call] {
                site.note(call, id, What::Failed);
                return Err(io::Error::new(site.scenario.error_kind, error_of(call, id)));
            }
            site.note(call, id, What::Succeeded);
            Ok(())
        })
    }
}

type FindPage = Box<dyn Fn(&Site) -> usize + Send>;

fn error_of(call: usize, id: usize) -> String {
    format!("the {} of page {id} failed", NAMES[call])
}

impl Scenario {
    /// From a page's place in the list to its id, and back.
    fn renumber(&self, number: u32) -> u32 {
        if self.counts_down {
            u32::MAX - number
        } else {
            number
        }
    }

    fn text(&self, page: usize) -> String {
        self.texts.get(page).cloned().unwrap_or_else(|| text(page))
    }

    fn tell(&self) {
        let (count, limit) = (self.pages.len(), self.limit);
        let mut text = format!("The number of pages was {count}, and `limit` was {limit}.");
        let mut id = 0;
        for run in (self.pages).chunk_by(|a, b| (a.takes, a.fails) == (b.takes, b.fails)) {
            let [fetch, save] = [FETCH, SAVE].map(|call| {
                let does = if run[0].fails[call] {
                    "fails after"
                } else {
                    "takes"
                };
                format!("`{}` {does} {:?}", NAMES[call], run[0].takes[call])
            });
            text += &match run.len() {
                1 => format!(" Page {id}: {fetch}, {save}."),
                length => format!(" Pages {id} to {}: {fetch}, {save}.", id + length - 1),
            };
            id += run.len();
        }
        text += &told_values("pages' texts", &self.texts, self::text);
        if self.counts_down {
            text += " Their ids counted down from `u32::MAX`.";
        }
        if self.error_kind != ErrorKind::Other {
            text += &format!(" An error had the kind `{:?}`.", self.error_kind);
        }
        if self.is_eager {
            text += " `fetch` and `save` began their work when called, before their first poll.";
        }
        if let Some(size) = self.connections {
            text += &format!(" Every call needed a connection from one pool of {size}.");
        }
        if let Some(time) = self.dropped_at {
            text += &format!(" The caller dropped the future at {time:?}.");
        }
        scene(text);
    }

    fn check(&self, answer: Answer) -> Outcome {
        self.tell();
        virtual_time_once(async {
            let connections = self.connections.unwrap_or(Semaphore::MAX_PERMITS);
            let site = Site {
                scenario: Arc::new(self.clone()),
                pool: Arc::new(Semaphore::new(connections)),
                events: Shared::default(),
            };
            let ids = Vec::from_iter((0..self.pages.len() as u32).map(|page| self.renumber(page)));
            let patience = self.dropped_at.unwrap_or(secs(365 * 86_400));
            let result = within(patience, answer(ids, self.limit, site.clone())).await;
            ensure!(
                result.is_some() || self.dropped_at.is_some(),
                expected = "it returns",
                got = "it was still waiting after a year",
                hint = "Which future holds what it waits for, and is that future being polled?",
            );
            let tasks = tasks_left().await;
            let events = site.events.get();
            never_stalls(&events)?;
            self.keeps_the_limits(&events)?;
            if let Some(result) = result {
                self.reports_the_truth(&events, result)?;
            }
            ensure!(
                tasks == 0 && site.pool.available_permits() == connections,
                expected = "nothing runs on once it has returned or been dropped",
                got = "a call or a task was still alive",
                hint = "What happens to a task when its `JoinHandle` is dropped?",
            );
            Ok(())
        })
    }

    fn keeps_the_limits(&self, events: &[Event]) -> Outcome {
        let (count, limit) = (self.pages.len(), self.limit);
        let (mut began, mut ended) = ([0; 2], [0; 2]);
        let mut has_begun = vec![[false; 2]; count];
        let mut since = Duration::ZERO;
        for event in events.iter().map(Some).chain([None]) {
            let at = event.map_or(elapsed(), |event| event.at);
            if at > since {
                let (held, room) = (began[FETCH] - ended[SAVE], limit.min(count - ended[SAVE]));
                ensure!(
                    held == room,
                    expected = "{room} in progress from {since:?}",
                    got = "only {held} until {at:?}",
                    hint = "There was room for another page. What was its fetch waiting for?",
                );
                ensure!(
                    began[SAVE] > ended[SAVE] || ended[FETCH] == began[SAVE],
                    expected = "a save begins at {since:?}, since a page is ready for it",
                    got = "no save ran until {at:?}",
                    hint = "Does a page that is ready wait for one that is not?",
                );
                ensure!(
                    ended[SAVE] < count,
                    expected = "it returns at {since:?}, with every page saved",
                    got = "it was still running at {at:?}",
                    hint = "What is it still waiting for?",
                );
            }
            since = at;
            let Some(&Event {
                call, id, ref what, ..
            }) = event
            else {
                break;
            };
            match what {
                What::Began => {
                    let name = NAMES[call];
                    ensure!(
                        !std::mem::replace(&mut has_begun[id][call], true),
                        expected = "one {name} of page {id}",
                        got = "a second one at {at:?}",
                        hint = "Was the first call dropped, and then made again?",
                    );
                    began[call] += 1;
                }
                What::Succeeded => ended[call] += 1,
                What::Due(_) => {}
                // From here on, all that matters is that it returns in this instant.
                What::Failed => return fails_at_once(at, error_of(call, id)),
            }
            ensure!(
                began[SAVE] - ended[SAVE] <= 1,
                expected = "one save at a time",
                got = "two saves were running at {at:?}",
                hint = "What makes a page wait for its turn? Is that held from the call of `save` to its end?",
            );
            let held = began[FETCH] - ended[SAVE];
            ensure!(
                held <= limit,
                expected = "at most {limit} in progress",
                got = "{held} at {at:?}",
                hint = "Does a page still count while it waits for its save, and during the save?",
            );
        }
        Ok(())
    }

    fn reports_the_truth(&self, events: &[Event], result: io::Result<()>) -> Outcome {
        let failed = events.iter().filter(|event| event.what == What::Failed);
        let errors = Vec::from_iter(failed.map(|event| error_of(event.call, event.id)));
        let saves = events.iter().filter(|event| event.call == SAVE);
        let saved = saves.filter(|event| event.what == What::Succeeded).count();
        let count = self.pages.len();
        match (result, errors.first()) {
            (Ok(()), None) if saved == count => Ok(()),
            (Err(error), _)
                if errors.contains(&error.to_string()) && error.kind() == self.error_kind =>
            {
                Ok(())
            }
            (result, Some(error)) => fail!(
                expected = "the error \"{error}\", unchanged",
                got = "{result:?}",
                hint = "Where does the result of that call go?",
            ),
            (result, None) => fail!(
                expected = "Ok(()) with all {count} saved",
                got = "{result:?} with {saved} saved",
                hint = "When the last fetch has finished, which pages are still waiting?",
            ),
        }
    }
}

fn never_stalls(events: &[Event]) -> Outcome {
    for (index, event) in events.iter().enumerate() {
        let What::Due(due) = event.what else { continue };
        let (name, id) = (NAMES[event.call], event.id);
        let mut later = events[index + 1..].iter();
        let next = later.find(|later| (later.call, later.id) == (event.call, id));
        let at = next.map_or(elapsed(), |next| next.at);
        ensure!(
            at <= due,
            expected = "the {name} of page {id} finishes at {due:?}",
            got = "it was not polled from then until {at:?}",
            hint = "What was the task awaiting at {due:?}? Does that await poll the {name} too?",
        );
    }
    Ok(())
}

fn fails_at_once(at: Duration, error: String) -> Outcome {
    let now = elapsed();
    ensure!(
        now == at,
        expected = "it returns at {at:?}, when {error}",
        got = "it was still running at {now:?}",
        hint = "What does that error wait for on its way to the caller?",
    );
    Ok(())
}
