//! Just enough HTTP for one user's browser, and the checks that keep everyone else out.
//!
//! Other users of the machine lack the token. Other sites lack it too, and are also turned away by
//! `Origin`, or by `Host` if they point a name of theirs at loopback.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::time::Duration;

const MAX_HEAD: u64 = 64 << 10;
const MAX_BODY: u64 = 16 << 20;
const PATIENCE: Duration = Duration::from_secs(10);
const HEADERS: &str = "Connection: close\r\nCache-Control: no-store\r\n\
    X-Content-Type-Options: nosniff\r\nReferrer-Policy: same-origin\r\n\
    Content-Security-Policy: default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; \
    img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'\r\n";

/// A request that has passed every check.
pub struct Request {
    pub method: String,
    /// What follows the token and its slash.
    pub path: String,
    pub body: Vec<u8>,
}

pub struct Response {
    status: &'static str,
    kind: &'static str,
    body: String,
}

impl Response {
    pub fn ok(kind: &'static str, body: impl Into<String>) -> Self {
        Self { status: "200 OK", kind, body: body.into() }
    }

    pub fn refusal(status: &'static str, why: impl Into<String>) -> Self {
        Self { status, kind: "text/plain", body: why.into() }
    }
}

pub struct Server {
    listener: TcpListener,
    port: u16,
    token: String,
}

impl Server {
    pub fn bind(port: u16) -> io::Result<Self> {
        let mut secret = [0; 16];
        getrandom::fill(&mut secret).map_err(|error| io::Error::other(error.to_string()))?;
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port))?;
        let token = format!("{:032x}", u128::from_le_bytes(secret));
        Ok(Self { port: listener.local_addr()?.port(), listener, token })
    }

    pub fn address(&self) -> String {
        format!("http://127.0.0.1:{}/{}/", self.port, self.token)
    }

    /// Serves until the process ends. A browser opens connections ahead of need, so each has a thread.
    pub fn run(&self, respond: impl Fn(&Request) -> Response + Sync) {
        std::thread::scope(|scope| {
            for stream in self.listener.incoming().flatten() {
                let respond = &respond;
                // If there is no thread to be had, the connection is dropped.
                let _ = std::thread::Builder::new()
                    .spawn_scoped(scope, move || self.answer(&stream, respond));
            }
        });
    }

    fn answer(
        &self,
        mut stream: &TcpStream,
        respond: impl Fn(&Request) -> Response,
    ) -> io::Result<()> {
        stream.set_read_timeout(Some(PATIENCE))?;
        stream.set_write_timeout(Some(PATIENCE))?;
        let Response { status, kind, body } = match self.read(stream)? {
            Ok(request) => respond(&request),
            Err(refusal) => refusal,
        };
        let length = body.len();
        let head = format!(
            "HTTP/1.1 {status}\r\n{HEADERS}Content-Type: {kind}; charset=utf-8\r\nContent-Length: {length}\r\n\r\n"
        );
        stream.write_all((head + &body).as_bytes())
    }

    fn read(&self, stream: &TcpStream) -> io::Result<Result<Request, Response>> {
        let (mut reader, mut head) = (BufReader::new(stream).take(MAX_HEAD), Vec::new());
        while reader.read_until(b'\n', &mut head)? > "\r\n".len() {}
        let mut headers = [httparse::EMPTY_HEADER; 100];
        let mut parsed = httparse::Request::new(&mut headers);
        if !parsed.parse(&head).is_ok_and(|status| status.is_complete()) {
            return Ok(Err(Response::refusal("400 Bad Request", "this is not HTTP")));
        }
        let header = |name: &str| {
            let found = parsed.headers.iter().find(|header| header.name.eq_ignore_ascii_case(name));
            found.map(|header| str::from_utf8(header.value).unwrap_or_default())
        };
        let path =
            match self.admit(parsed.path.unwrap_or_default(), header("Host"), header("Origin")) {
                Ok(path) => path.to_owned(),
                Err(why) => return Ok(Err(Response::refusal("403 Forbidden", why))),
            };
        let Some(length) =
            header("Content-Length").unwrap_or("0").parse().ok().filter(|&it| it <= MAX_BODY)
        else {
            return Ok(Err(Response::refusal(
                "413 Content Too Large",
                "a request has at most 16 MiB",
            )));
        };
        let mut body = Vec::new();
        reader.set_limit(length);
        reader.read_to_end(&mut body)?;
        Ok(Ok(Request { method: parsed.method.unwrap_or_default().to_owned(), path, body }))
    }

    /// What follows the token in `path`.
    fn admit<'a>(
        &self,
        path: &'a str,
        host: Option<&str>,
        origin: Option<&str>,
    ) -> Result<&'a str, &'static str> {
        let is_ours = |host: &&str| {
            ["127.0.0.1", "localhost"].iter().any(|name| *host == format!("{name}:{}", self.port))
        };
        let host = host.filter(is_ours).ok_or("the Host is not this server's address")?;
        if origin.is_some_and(|origin| origin != format!("http://{host}")) {
            return Err("the Origin is another site");
        }
        let (token, rest) = path.trim_start_matches('/').split_once('/').unwrap_or_default();
        // Every byte is compared, so that the time taken tells nothing.
        let difference = token
            .bytes()
            .zip(self.token.bytes())
            .fold(0, |all, (a, b)| std::hint::black_box(all | a ^ b));
        match token.len() == self.token.len() && difference == 0 {
            true => Ok(rest),
            false => Err("open the whole address that `cargo ltlcheck explore` printed"),
        }
    }
}
