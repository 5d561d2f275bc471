#[path = "../hang_up.rs"]
mod answer;
mod loopback;

use std::sync::Arc;

use answer::{Farm, Renderer, preview};
use axum::body::{Body, Bytes};
use axum::extract::State;
use ctxtree::Context;
use grader::stepped::stepped_time;
use grader::time::secs;
use grader::{Outcome, allow_panics, ensure, scene};
use loopback::{Server, post_head, wait};
use tokio::sync::Semaphore;
use tokio::time::sleep;

grader::checks![
    renders_take_turns,
    a_long_body_is_a_400,
    a_panic_is_a_500,
    a_disconnect_stops_the_render,
    a_disconnect_is_noticed_in_the_queue,
    an_upload_holds_no_slot,
    the_time_limit_ends_every_stage,
    a_cancel_ends_every_stage,
];

/// Takes 4 s. Each running render holds a clone of the `Arc`.
struct Press(Arc<()>);

impl Renderer for Press {
    async fn render(&self, document: Bytes) -> String {
        let _running = self.0.clone();
        assert!(document != "corrupt", "the renderer crashed");
        sleep(secs(4)).await;
        format!("image of {} bytes", document.len())
    }
}

struct Site {
    server: Server,
    farm: Arc<Farm<Press>>,
}

impl Site {
    /// With one slot.
    fn open(time_limit: u64) -> Site {
        let farm = Arc::new(Farm {
            renderer: Press(Arc::default()),
            slots: Arc::new(Semaphore::new(1)),
        });
        let state = State(farm.clone());
        let handler = move |ctx: Context, body: Body| preview(ctx, state, body);
        let server = Server::of(handler, secs(time_limit));
        Site { server, farm }
    }

    fn renders(&self) -> usize {
        Arc::strong_count(&self.farm.renderer.0) - 1
    }
}

fn renders_take_turns() -> Outcome {
    scene("With one slot, two clients sent documents at once. A render takes 4s.");
    stepped_time(async {
        let site = Site::open(30);
        let mut first = site.server.post("/preview", "abc").await;
        let mut second = site.server.post("/preview", "abcde").await;
        let renders = site.renders();
        ensure!(
            renders == 1,
            expected = "renders running: 1",
            got = "renders running: {renders}",
            hint = "How long does the slot stay taken?",
        );
        for (client, image) in [
            (&mut first, "image of 3 bytes"),
            (&mut second, "image of 5 bytes"),
        ] {
            wait(secs(4)).await;
            let reply = client.reply();
            ensure!(
                reply.is(200, image),
                expected = "200 {image:?}, 4s after its turn came",
                got = "{reply}",
                hint = "Is the render's result still the response, and is the slot given back?",
            );
        }
        Ok(())
    })
}

fn a_long_body_is_a_400() -> Outcome {
    stepped_time(async {
        for (extra, status) in [("", 200), ("x", 400)] {
            let (half, length) = ("x".repeat(32 * 1024), 64 * 1024 + extra.len());
            scene(format!("A client sent a document of {length} bytes."));
            let site = Site::open(30);
            let mut client = site.server.connect();
            client.send(&(post_head("/preview", length) + &half)).await;
            client.send(&(half + extra)).await;
            wait(secs(4)).await;
            let reply = client.reply();
            ensure!(
                reply.status == status,
                expected = "{status}",
                got = "{reply}",
                hint = "Is the body still read with its limit of 64 KiB?",
            );
        }
        Ok(())
    })
}

fn a_panic_is_a_500() -> Outcome {
    scene("The renderer panicked.");
    allow_panics();
    stepped_time(async {
        let site = Site::open(30);
        let reply = site.server.post("/preview", "corrupt").await.reply();
        ensure!(
            reply.status == 500,
            expected = "500",
            got = "{reply}",
            hint = "A panic in the handler takes the connection with it. What kept it out?",
        );
        Ok(())
    })
}

fn a_disconnect_stops_the_render() -> Outcome {
    scene("A client closed its connection 1s into a render of 4s.");
    stepped_time(async {
        let site = Site::open(30);
        let client = site.server.post("/preview", "abc").await;
        wait(secs(1)).await;
        client.leave().await;
        let (renders, free) = (site.renders(), site.farm.slots.available_permits());
        ensure!(
            renders == 0 && free == 1,
            expected = "renders running: 0, slots free: 1",
            got = "renders running: {renders}, slots free: {free}",
            hint =
                "hyper dropped the handler, and none of its later lines ran. What tells the task?",
        );
        Ok(())
    })
}

fn a_disconnect_is_noticed_in_the_queue() -> Outcome {
    stepped_time(async {
        for length in [3, 32 * 1024] {
            scene(format!(
                "The slot was taken. A client sent all of a document of {length} bytes, and left."
            ));
            let site = Site::open(30);
            let _first = site.server.post("/preview", "abc").await;
            let second = site.server.post("/preview", &"x".repeat(length)).await;
            ensure!(
                second.leave().await,
                expected = "the server notices, and closes its end",
                got = "the request stayed in the queue, with its connection open",
                hint = "The end of the connection is behind the body. Who is reading that?",
            );
            wait(secs(4)).await;
            ensure!(
                site.renders() == 0,
                expected = "nothing is rendered for it",
                got = "its render began when the slot became free",
                hint = "Does the wait for a slot end with the request?",
            );
        }
        Ok(())
    })
}

fn an_upload_holds_no_slot() -> Outcome {
    scene("One client stalled half-way through its upload. Another sent a whole document.");
    stepped_time(async {
        let site = Site::open(30);
        let mut slow = site.server.connect();
        slow.send(&(post_head("/preview", 6) + "abc")).await;
        let mut quick = site.server.post("/preview", "abc").await;
        wait(secs(4)).await;
        let reply = quick.reply();
        ensure!(
            reply.status == 200,
            expected = "the second has its image after 4s",
            got = "{reply}",
            hint = "What does the first request hold while it waits for its body?",
        );
        Ok(())
    })
}

fn the_time_limit_ends_every_stage() -> Outcome {
    stepped_time(every_stage_ends(false))
}

fn a_cancel_ends_every_stage() -> Outcome {
    stepped_time(every_stage_ends(true))
}

async fn every_stage_ends(by_cancel: bool) -> Outcome {
    let (event, status) = match by_cancel {
        true => ("The server cancelled a request that", 503),
        false => ("The time limit of 2s passed while a request", 504),
    };
    for (stage, body, slots_taken) in [
        ("its render", "abcdef", 0),
        ("a slot", "abcdef", 1),
        ("the rest of its body", "abc", 0),
    ] {
        scene(format!("{event} was waiting for {stage}."));
        let site = Site::open(2);
        site.farm.slots.forget_permits(slots_taken);
        let mut client = site.server.connect();
        client.send(&(post_head("/preview", 6) + body)).await;
        match by_cancel {
            true => site.server.cancel_requests().await,
            false => wait(secs(2)).await,
        }
        let (reply, renders) = (client.reply(), site.renders());
        ensure!(
            reply.status == status && renders == 0,
            expected = "{status} at once, renders running: 0",
            got = "{reply}, renders running: {renders}",
            hint = "The layer drops a handler only after its wind-down. What ends that wait now?",
        );
    }
    Ok(())
}
