//! Reads the servers' URLs. It contacts nobody, and no error quotes a URL.

use std::error::Error as _;

use redis::{ConnectionInfo, IntoConnectionInfo};
use reqwest::Url;
use tokio_postgres::config::{ChannelBinding, LoadBalanceHosts, SslMode, SslNegotiation};

use super::Error;
use UrlFault::{Ambiguous, Invalid, Unsupported};

#[derive(Debug, thiserror::Error)]
pub enum UrlFault {
    #[error("is not valid: write it as {0}")]
    Invalid(&'static str),
    #[error("cannot be used: the gateway does not support {0}")]
    Unsupported(String),
    #[error(
        "is ambiguous: keep one `@`, before the host, and write any other as %40; \
         in the password, write `/` as %2F, `?` as %3F, `#` as %23 and `\\` as %5C"
    )]
    Ambiguous,
}

const SSL_MODE: &str = "TLS, or any `sslmode` but `disable` and `prefer`";

/// The parameters that libpq has and tokio-postgres lacks. Only these are named in an error,
/// since any other word may be a piece of a password.
const LIBPQ_ONLY: &str = "client_encoding fallback_application_name gssdelegation gssencmode gsslib \
    keepalives_count krbsrvname passfile replication require_auth requirepeer requiressl service \
    ssl ssl_max_protocol_version ssl_min_protocol_version sslcert sslcertmode sslcompression \
    sslcrl sslcrldir sslkey sslpassword sslrootcert sslsni";

/// Takes a URL or libpq's `key=value` form, with exactly one host and at most one port.
pub fn postgres(url: &str) -> Result<tokio_postgres::Config, Error> {
    if url.starts_with("postgres://") || url.starts_with("postgresql://") {
        // The driver ends the password at the first `@`, even one that is among the parameters.
        check_login("PostgreSQL", url, &['@', '/', '?'])?;
    }
    let login: tokio_postgres::Config = url.parse().map_err(explain)?;
    let hosts = login.get_hosts().len().max(login.get_hostaddrs().len());
    let unsupported = if !matches!(login.get_ssl_mode(), SslMode::Disable | SslMode::Prefer) {
        SSL_MODE
    } else if login.get_ssl_negotiation() == SslNegotiation::Direct {
        "TLS (`sslnegotiation=direct`)"
    } else if login.get_channel_binding() == ChannelBinding::Require {
        "TLS (`channel_binding=require`)"
    } else if login.get_load_balance_hosts() == LoadBalanceHosts::Random {
        "`load_balance_hosts=random`"
    } else if hosts == 0 {
        "a default host, so name a host or a socket's folder"
    } else if hosts > 1 || login.get_ports().len() > 1 {
        "more than one host or port, and HOST without :PORT counts as port 5432"
    } else {
        return Ok(login);
    };
    Err(Error::BadUrl("PostgreSQL", Unsupported(unsupported.into())))
}

/// The driver tells its complaints apart only in their text.
fn explain(error: tokio_postgres::Error) -> Error {
    let complaint = error.source().map(ToString::to_string).unwrap_or_default();
    let unsupported = match Vec::from_iter(complaint.split('`'))[..] {
        ["invalid value for option ", "sslmode", ""] => SSL_MODE.into(),
        ["invalid value for option ", "target_session_attrs", ""] => {
            "any `target_session_attrs` but `any`, `read-write` and `read-only`".into()
        }
        ["unknown option ", name, ""] if LIBPQ_ONLY.split(' ').any(|known| known == name) => {
            format!("the parameter `{name}`")
        }
        _ => {
            let form = "postgres://USER:PASSWORD@HOST:PORT/DATABASE, with only libpq's parameters";
            return Error::BadUrl("PostgreSQL", Invalid(form));
        }
    };
    Error::BadUrl("PostgreSQL", Unsupported(unsupported))
}

pub fn redis(url: &str) -> Result<ConnectionInfo, Error> {
    let form = "redis://USER:PASSWORD@HOST:PORT/DATABASE, or unix:///PATH";
    let parsed = Url::parse(url).map_err(|_| Error::BadUrl("Redis", Invalid(form)))?;
    if matches!(parsed.scheme(), "rediss" | "valkeys") {
        return Err(no_tls("Redis", &parsed));
    }
    if parsed.has_host() {
        check_login("Redis", url, &['/', '?', '#'])?;
    }
    (url.into_connection_info()).map_err(|_| Error::BadUrl("Redis", Invalid(form)))
}

pub fn api(url: &str) -> Result<Url, Error> {
    check_login("REST API", url, &['/', '?', '#', '\\'])?;
    match Url::parse(url) {
        Ok(parsed) if parsed.scheme() == "http" => Ok(parsed),
        Ok(parsed) if parsed.scheme() == "https" => Err(no_tls("REST API", &parsed)),
        _ => Err(Error::BadUrl("REST API", Invalid("http://HOST:PORT/"))),
    }
}

fn no_tls(server: &'static str, url: &Url) -> Error {
    Error::BadUrl(server, Unsupported(format!("TLS (`{}://`)", url.scheme())))
}

/// With one of `separators` before the last `@`, a parser would take a piece of the password for
/// the host, and send it to the resolver.
fn check_login(server: &'static str, url: &str, separators: &[char]) -> Result<(), Error> {
    let after_scheme = url.split_once("://").map_or(url, |(_, rest)| rest);
    match after_scheme.rsplit_once('@') {
        Some((login, _)) if login.contains(separators) => Err(Error::BadUrl(server, Ambiguous)),
        _ => Ok(()),
    }
}

#[cfg(test)]
mod tests {
    use redis::ConnectionAddr;
    use tokio_postgres::config::Host;

    use super::*;

    fn complaint(url: &str) -> String {
        let error = match url.split(':').next().unwrap() {
            "redis" | "rediss" | "valkeys" => redis(url).err(),
            "http" | "https" => api(url).err(),
            _ => postgres(url).err(),
        };
        let text = error.expect(url).with_causes();
        assert!(!text.contains("hunter2"), "{url}: {text}");
        text
    }

    #[test]
    fn what_is_valid_but_unsupported_is_named() {
        let parameters = [
            ("sslmode=require", "TLS"),
            ("sslmode=verify-ca", "TLS"),
            ("sslmode=verify-full", "TLS"),
            ("sslmode=allow", "`sslmode`"),
            ("sslnegotiation=direct", "TLS"),
            ("channel_binding=require", "TLS"),
            ("sslrootcert=system", "`sslrootcert`"),
            ("sslpassword=hunter2", "`sslpassword`"),
            ("keepalives_count=3", "`keepalives_count`"),
            ("target_session_attrs=standby", "`target_session_attrs`"),
            ("load_balance_hosts=random", "`load_balance_hosts"),
            ("port=6432", "more than one host or port"),
            ("hostaddr=127.0.0.1,127.0.0.2", "more than one host"),
        ];
        let with = |(text, named)| (format!("postgres://u:hunter2@h/db?{text}"), named);
        let whole = [
            ("host=h password=hunter2 sslmode=verify-full", "TLS"),
            ("postgres://u:hunter2@a,b/db", "more than one host"),
            ("postgres://u:hunter2@/db", "default host"),
            ("rediss://:hunter2@h/", "TLS (`rediss://`)"),
            ("valkeys://:hunter2@h/", "TLS (`valkeys://`)"),
            ("https://u:hunter2@h/", "TLS (`https://`)"),
        ];
        let whole = whole.map(|(url, named)| (url.to_owned(), named));
        for (url, named) in parameters.map(with).into_iter().chain(whole) {
            let text = complaint(&url);
            assert!(text.contains("does not support"), "{url}: {text}");
            assert!(text.contains(named), "{url}: {text}");
        }
    }

    #[test]
    fn what_is_not_valid_is_not_quoted() {
        for url in [
            "postgres://u@h/db?hunter2=x",
            "postgres://u:hunter2",
            "mysql://u:hunter2@h/db?x=y",
            "host=h password=two hunter2=words",
            "redis://h/hunter2",
            "http://u:hunter2",
        ] {
            assert!(complaint(url).contains("is not valid"), "{url}");
        }
    }

    #[test]
    fn an_at_sign_in_a_password_is_explained() {
        for url in [
            "postgres://u:pa@hunter2@h/db",
            "postgresql://h/db?password=pa@hunter2",
            "postgres:///db?host=/run&password=pa@hunter2",
            "redis://:pa@hunter2#x@h/",
            "http://u:pa@hunter2/x@h/",
        ] {
            assert!(complaint(url).contains("%40"), "{url}");
        }
    }

    #[test]
    fn no_piece_of_a_password_is_taken_for_the_host() {
        const PIECES: [&str; 12] = [
            "", "x", "1", "@", "/", "?", "#", ":", ",", "\\", "%40", "?user=",
        ];
        let mut passwords = vec![String::new()];
        for _ in 0..4 {
            let longer = |start: &String| PIECES.map(|piece| format!("{start}{piece}"));
            passwords = Vec::from_iter(passwords.iter().flat_map(longer));
        }
        let mut accepted = [0; 3];
        for password in passwords {
            if let Ok(login) = postgres(&format!("postgres://u:{password}@h/db")) {
                assert_eq!(login.get_hosts(), [Host::Tcp("h".into())], "{password}");
                accepted[0] += 1;
            }
            if let Ok(server) = redis(&format!("redis://u:{password}@h/")) {
                let expected = ConnectionAddr::Tcp("h".into(), 6379);
                assert_eq!(server.addr(), &expected, "{password}");
                accepted[1] += 1;
            }
            if let Ok(base) = api(&format!("http://u:{password}@h/")) {
                assert_eq!(base.host_str(), Some("h"), "{password}");
                accepted[2] += 1;
            }
        }
        assert!(accepted.iter().all(|&count| count > 1000), "{accepted:?}");
    }

    #[test]
    fn a_password_may_hold_anything_once_it_is_escaped() {
        for url in [
            "postgres://u:p%40%2F%3F%23@h/db",
            "postgres://h/db?password=p%40/?#",
            "host=h password=p@/?#",
        ] {
            let login = postgres(url).unwrap();
            assert_eq!(login.get_password(), Some(&b"p@/?#"[..]), "{url}");
        }
        let server = redis("redis://:p%40%2F%3F%23@h/").unwrap();
        assert_eq!(server.redis_settings().password(), Some("p@/?#"));
    }
}
