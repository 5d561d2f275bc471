//! The program, as a user runs it.

use std::fs::{self, Permissions};
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::thread;

use gateway::backends::throwaway::Server;
use gateway::experiment::{Comparison, Contender};
use nix::sys::signal::{Signal, kill, killpg};
use nix::unistd::Pid;
use serde_json::Value;
use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System, UpdateKind};
use tempfile::TempDir;

use crate::rig::{password, until};
use crate::witness::{SLEEPING, Witness, connect};

const PROGRAM: &str = env!("CARGO_BIN_EXE_gateway");
const SMALL: &str = "--connections 20 --pool 4 --duration 100ms --sub-deadline 10m";
const ENDLESS: &str = "--connections 20 --pool 4 --duration 1h --sub-deadline 10m";

fn gateway(arguments: &str) -> Command {
    let mut command = Command::new(PROGRAM);
    command.args(arguments.split_whitespace()).env_clear();
    command.env("PATH", std::env::var_os("PATH").unwrap());
    command
}

fn printed(command: &mut Command) -> String {
    let output = command.output().unwrap();
    let complaint = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{complaint}");
    String::from_utf8(output.stdout).unwrap()
}

/// It must fail before any load.
fn complaint(command: &mut Command) -> String {
    let output = command.output().unwrap();
    let text = String::from_utf8(output.stderr).unwrap();
    assert!(matches!(output.status.code(), Some(1 | 2)), "{text}");
    assert!(output.stdout.is_empty() && !text.contains("[1/"), "{text}");
    text
}

/// Starts it in a process group of its own. Returns its standard error, line by line.
fn in_background(command: &mut Command) -> (Child, impl Iterator<Item = String> + use<>) {
    let mut child = command
        .stderr(Stdio::piped())
        .process_group(0)
        .spawn()
        .unwrap();
    let lines = BufReader::new(child.stderr.take().unwrap()).lines();
    (child, lines.map(Result::unwrap))
}

fn pid(child: &Child) -> Pid {
    Pid::from_raw(child.id() as i32)
}

/// The command line and the environment of each live descendant of `root`, by process id.
fn descendants(root: &Child) -> Vec<(sysinfo::Pid, String)> {
    let system = processes();
    let parent = |pid: &sysinfo::Pid| system.process(*pid)?.parent();
    let below = system.processes().iter().filter(|(pid, _)| {
        std::iter::successors(parent(pid), parent).any(|pid| pid.as_u32() == root.id())
    });
    Vec::from_iter(below.map(|(&pid, it)| (pid, format!("{:?} {:?}", it.cmd(), it.environ()))))
}

fn processes() -> System {
    let mut system = System::new().unwrap();
    let wanted = ProcessRefreshKind::nothing().without_tasks();
    let wanted = wanted
        .with_cmd(UpdateKind::Always)
        .with_environ(UpdateKind::Always);
    system.refresh_processes_specifics(ProcessesToUpdate::All, true, wanted);
    system
}

async fn until_it_has_a_service(child: &Child) -> Vec<(sysinfo::Pid, String)> {
    let is_service = |(_, text): &(_, String)| text.contains("\"host\"");
    until("the service starts", async || {
        descendants(child).iter().any(is_service)
    })
    .await;
    descendants(child)
}

async fn until_gone(started: &[(sysinfo::Pid, String)]) {
    until("its processes have gone", async || {
        let system = processes();
        let mut left = started.iter().filter_map(|(pid, _)| system.process(*pid));
        left.all(|process| process.status() == sysinfo::ProcessStatus::Zombie)
    })
    .await;
}

#[test]
fn compare_prints_json_that_accounts_for_every_request() {
    let text = printed(&mut gateway(&format!("compare --json --leaving 0 {SMALL}")));
    let json: Value = serde_json::from_str(&text).unwrap();
    assert_eq!(json["connections"], 20);
    assert_eq!(json["strategies"].as_object().unwrap().len(), 5);
    for name in ["none", "flag", "kill-channel", "drop-only", "context"] {
        let run = &json["strategies"][name];
        assert_eq!(run["succeeded"], json["requests"], "{name}");
        assert!(run["pool_exhaustions"].is_u64(), "{name}");
        assert!(run["p99_ms"].as_f64().unwrap() >= 50.0, "{name}");
    }
}

#[test]
fn a_burst_has_every_request_in_flight_at_once() {
    let burst = "compare --json --burst --connections 50 --sub-deadline 10m --strategies context";
    let comparison: Comparison = serde_json::from_str(&printed(&mut gateway(burst))).unwrap();
    let run = &comparison.strategies[&Contender::Context];
    assert_eq!(
        (run.service.peak_in_flight, run.succeeded),
        (50, run.stayed)
    );
}

#[test]
fn a_sweep_has_a_row_for_each_run_even_if_nobody_stays() {
    let sweep = format!("sweep --load 0.5,2 --leaving 100 --strategies context {SMALL}");
    let text = printed(&mut gateway(&sweep));
    let loads = text
        .lines()
        .skip(1)
        .map(|row| row.split_whitespace().nth(2));
    assert!(loads.eq([Some("0.5"), Some("2")]), "{text}");
}

#[test]
fn a_bad_option_is_named() {
    for (arguments, named) in [
        ("compare --pool 0", "--pool"),
        ("compare --connections 1000000", "--connections"),
        ("compare --leaving 101", "from 0 to 100"),
        ("compare --load NaN", "--load"),
        ("compare --duration 30", "with its unit"),
        ("compare --query-min 1s", "above --query-max"),
        ("compare --query-max 2s", "--sub-deadline"),
        ("compare --load 100 --duration 1h", "lower --load"),
        ("compare --strategies context,best", "drop-only"),
        ("compare --local-servers --redis x", "cannot be used with"),
        ("compare --burst --load 2", "cannot be used with"),
        ("sweep --leaving 10,x", "from 0 to 100"),
        ("sweep --burst", "compare --burst"),
    ] {
        let text = complaint(&mut gateway(arguments));
        assert!(text.contains(named), "{arguments}: {text}");
    }
}

#[test]
fn no_complaint_about_a_url_shows_its_password() {
    let rude = TcpListener::bind("127.0.0.1:0").unwrap();
    let at = rude.local_addr().unwrap();
    thread::spawn(move || rude.incoming().for_each(drop));
    for (arguments, named) in [
        (
            format!("--postgres postgres://u:hunter2@{at}/db"),
            "cannot use PostgreSQL",
        ),
        (
            format!("--redis redis://u:hunter2@{at}/"),
            "cannot use Redis",
        ),
        (
            format!("--postgres postgres://u@{at}/db?hunter2=x"),
            "PostgreSQL URL",
        ),
        (
            format!("--postgres mysql://u:hunter2@{at}/db"),
            "PostgreSQL URL",
        ),
        (
            "--postgres postgres://u:hunter2".to_owned(),
            "PostgreSQL URL",
        ),
        (format!("--redis redis://:hunter2/x@{at}"), "Redis URL"),
        (format!("--redis rediss://:hunter2@{at}"), "support TLS"),
        (
            format!("--postgres postgres://u:hunter2@{at}/db?sslmode=verify-full"),
            "support TLS",
        ),
        (
            format!("postgres://u:hunter2@{at}/db"),
            "unexpected argument",
        ),
        (
            format!("--postgre=postgres://u:hunter2@{at}/db"),
            "unexpected argument",
        ),
        (format!("--pool=postgres://u:hunter2@{at}/db"), "--pool"),
        (
            format!("--strategies redis://u:hunter2,x@{at}"),
            "--strategies",
        ),
        (
            format!("--local-servers=redis://u:hunter2@{at}"),
            "--local-servers",
        ),
        ("password=hunter2".to_owned(), "unexpected argument"),
    ] {
        let text = complaint(&mut gateway(&format!("compare {SMALL} {arguments}")));
        assert!(text.contains(named) && !text.contains("hunter2"), "{text}");
    }
    let help = printed(gateway("compare --help").env("GATEWAY_REDIS", "hunter2"));
    assert!(help.contains("GATEWAY_REDIS") && !help.contains("hunter2"));
}

#[test]
fn a_low_limit_on_open_files_is_raised_or_explained() {
    let under = |limit: &str| {
        let mut shell = Command::new("sh");
        let compare = "compare --connections 100 --pool 4 --duration 1ms --sub-deadline 10m --strategies context";
        shell.args([
            "-c",
            &format!("ulimit {limit} && exec \"$0\" {compare}"),
            PROGRAM,
        ]);
        shell
    };
    assert!(complaint(&mut under("-n 64")).contains("prlimit"));
    assert!(printed(&mut under("-Sn 64")).contains("100 open connections"));
}

#[test]
fn serve_logs_the_request_id_and_stops_on_a_signal() {
    let (mut child, mut log) = in_background(&mut gateway(
        "serve --listen 127.0.0.1:0 --pool 1 --sub-deadline 10m",
    ));
    let hint = log.find(|line| line.contains("http://")).unwrap();
    let address = hint.split('/').nth(2).unwrap();
    let mut client = TcpStream::connect(address).unwrap();
    let request = "GET /products/7 HTTP/1.1\r\nhost: test\r\nconnection: close\r\n\r\n";
    client.write_all(request.as_bytes()).unwrap();
    let mut response = String::new();
    client.read_to_string(&mut response).unwrap();
    kill(pid(&child), Signal::SIGTERM).unwrap();
    let log = String::from_iter(log);
    assert!(child.wait().unwrap().success(), "{log}");
    assert!(response.contains("x-request-id: 1\r\n"), "{response}");
    assert!(log.contains("succeeded request=1 "), "{log}");
}

/// An endless run, its standard error, and the folder that it takes for the temporary directory.
fn on_local_servers() -> (Child, impl Sized, TempDir) {
    let temporary = tempfile::tempdir().unwrap();
    fs::set_permissions(&temporary, Permissions::from_mode(0o755)).unwrap();
    let mut command = gateway(&format!("compare --local-servers {ENDLESS}"));
    let (child, log) = in_background(command.env("TMPDIR", temporary.path()));
    (child, log, temporary)
}

#[tokio::test]
#[ignore = "needs PostgreSQL and Redis"]
async fn a_killed_run_leaves_no_process() {
    let (mut child, _log, _temporary) = on_local_servers();
    let started = until_it_has_a_service(&child).await;
    for server in ["postgres", "redis-server"] {
        assert!(started.iter().any(|(_, text)| text.contains(server)));
    }
    child.kill().unwrap();
    child.wait().unwrap();
    until_gone(&started).await;
}

#[tokio::test]
#[ignore = "needs PostgreSQL and Redis"]
async fn an_interrupted_run_leaves_no_process_and_no_folder() {
    // A terminal signals the whole group, and `kill` only the one process.
    type Stop = fn(Pid) -> nix::Result<()>;
    let stops: [Stop; 2] = [
        |pid| killpg(pid, Signal::SIGINT),
        |pid| kill(pid, Signal::SIGTERM),
    ];
    for (stop, mid_run) in stops
        .into_iter()
        .flat_map(|stop| [(stop, false), (stop, true)])
    {
        let (mut child, _log, temporary) = on_local_servers();
        let folders = || fs::read_dir(&temporary).unwrap().count();
        until("the servers are starting", async || folders() == 2).await;
        let started = match mid_run {
            true => until_it_has_a_service(&child).await,
            false => descendants(&child),
        };
        stop(pid(&child)).unwrap();
        assert_eq!(child.wait().unwrap().code(), Some(130));
        assert_eq!(folders(), 0);
        until_gone(&started).await;
    }
}

#[tokio::test]
#[ignore = "needs PostgreSQL and PgBouncer"]
async fn a_killed_run_stops_its_queries_on_your_own_server() {
    let witness = Witness::new().await;
    let pooler = Server::pgbouncer(&witness.server.url, 4).unwrap();
    let stuck = "--strategies context --slow 100 --slow-query 5m --slow-patience 5m";
    let mut command = gateway(&format!("compare {ENDLESS} {stuck}"));
    let (mut child, _log) = in_background(command.env("GATEWAY_POSTGRES", &pooler.url));
    let started = until_it_has_a_service(&child).await;
    witness.until(&[SLEEPING; 4]).await;
    child.kill().unwrap();
    child.wait().unwrap();
    until_gone(&started).await;

    let activity = witness.activity().await;
    assert!(activity.iter().all(|(_, state)| state != SLEEPING));
    let (other, _driver) = connect(&pooler.url, "other").await;
    other.check_connection().await.unwrap();
}

#[tokio::test]
#[ignore = "needs PostgreSQL and Redis"]
async fn your_own_servers_are_not_written_to_and_their_passwords_go_nowhere() {
    let (postgres, redis) = (Server::postgres(4).unwrap(), Server::redis().unwrap());
    let is_discreet = |text: &str| {
        [&postgres, &redis]
            .iter()
            .all(|it| !text.contains(&password(it)))
    };
    // Either server would now refuse a write.
    let read_only = format!(
        "{}?options=-cdefault_transaction_read_only%3Don",
        postgres.url
    );
    let mut admin = redis::Client::open(&*redis.url).unwrap();
    let no_writes = ["SETUSER", "default", "-@write"];
    redis::cmd("ACL").arg(&no_writes).exec(&mut admin).unwrap();

    let compare = |options: &str| {
        let mut command = gateway(&format!("compare {options} --postgres {read_only}"));
        in_background(
            command
                .env("GATEWAY_REDIS", &redis.url)
                .stdout(Stdio::piped()),
        )
    };
    let (mut endless, _log) = compare(ENDLESS);
    let children = until_it_has_a_service(&endless).await;
    endless.kill().unwrap();
    endless.wait().unwrap();
    assert!(children.iter().all(|(_, text)| is_discreet(text)));
    until_gone(&children).await;

    let (child, log) = compare(&format!("--json {SMALL}"));
    let log = String::from_iter(log);
    let json = String::from_utf8(child.wait_with_output().unwrap().stdout).unwrap();
    assert!(is_discreet(&log) && is_discreet(&json));
    let comparison: Comparison = serde_json::from_str(&json).expect(&log);
    assert!(
        comparison
            .strategies
            .values()
            .all(|run| run.succeeded == run.stayed)
    );

    let wrong = postgres.url.replace(&password(&postgres), "hunter2");
    let text = complaint(&mut gateway(&format!("compare {SMALL} --postgres {wrong}")));
    assert!(text.contains("password authentication failed") && !text.contains("hunter2"));
    let text = complaint(&mut gateway(&format!(
        "compare --connections 1 --postgres {}",
        postgres.url
    )));
    assert!(
        text.contains("--pool") && text.contains("too many clients"),
        "{text}"
    );
}

#[test]
#[ignore = "needs PostgreSQL and Redis, and the processor to itself"]
fn the_target_holds_on_real_servers() {
    assert_the_target_holds_in_slow_motion("--local-servers");
}

#[test]
#[ignore = "needs the processor to itself"]
fn soak_the_target_holds_on_the_stand_ins() {
    assert_the_target_holds_in_slow_motion("");
}

/// The default point with every time four times as long, which a busy machine can keep up with.
fn assert_the_target_holds_in_slow_motion(servers: &str) {
    let slowed = "compare --json --strategies none,context --duration 12s --query-min 200ms --query-max 600ms \
                  --leave-within 400ms --exhaustion 1s --sub-deadline 8s --budget 2s";
    let json = printed(&mut gateway(&format!("{slowed} {servers}")));
    let comparison: Comparison = serde_json::from_str(&json).unwrap();
    println!("{comparison}");
    crate::recording::assert_meets_the_target(&comparison);
}
