//! The explorer's server, with no browser: who may use it, and what it may touch.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Stdio};

use serde_json::{Value, json};

use crate::common::{Project, ltlcheck};

const SPEC: &str = "# Mine.\n[require]\nserved = 'G(request -> F grant)'\n";

/// A running `explore`, stopped when dropped.
struct Explorer {
    server: Child,
    host: String,
    token: String,
}

impl Explorer {
    fn start(project: &Project) -> Self {
        let mut command = ltlcheck(project.root(), &["explore"]);
        let mut server = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let address =
            BufReader::new(server.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        let pieces: Vec<_> = address.split('/').collect();
        Self { server, host: pieces[2].to_owned(), token: pieces[3].to_owned() }
    }

    /// The status and body of the answer.
    fn send(&self, line: &str, headers: &str, body: &str) -> (u32, String) {
        let (mut stream, mut answer) = (TcpStream::connect(&self.host).unwrap(), String::new());
        let request =
            format!("{line} HTTP/1.1\r\n{headers}\r\nContent-Length: {}\r\n\r\n{body}", body.len());
        stream.write_all(request.as_bytes()).unwrap();
        stream.read_to_string(&mut answer).unwrap();
        (answer[9..12].parse().unwrap(), answer.split_once("\r\n\r\n").unwrap().1.to_owned())
    }

    fn act(&self, state: &Value, action: Value) -> Value {
        let body = json!({"state": state, "action": action}).to_string();
        let answer =
            self.send(&format!("POST /{}/act", self.token), &format!("Host: {}", self.host), &body);
        serde_json::from_str(&answer.1).unwrap()
    }

    fn load(&self, spec: &str) -> Value {
        self.act(&Value::Null, json!({"do": "load", "value": spec}))
    }
}

impl Drop for Explorer {
    fn drop(&mut self) {
        self.server.kill().and_then(|()| self.server.wait()).unwrap();
    }
}

#[test]
fn a_request_needs_the_token_the_host_and_no_foreign_origin() {
    let project = Project::with_spec(SPEC);
    let explorer = Explorer::start(&project);
    let Explorer { host, token, .. } = &explorer;
    assert!(host.starts_with("127.0.0.1:") && *token != Explorer::start(&project).token);
    let (page, ours) = (format!("GET /{token}/"), format!("Host: {host}"));
    let cases = [
        (page.clone(), format!("{ours}\r\nOrigin: http://{host}"), 200),
        ("GET /".to_owned(), ours.clone(), 403),
        (format!("GET /{}/", &token[1..]), ours.clone(), 403),
        (format!("POST /{}/act", "0".repeat(token.len())), ours.clone(), 403),
        (page.clone(), ours.replace("127.0.0.1", "other.example"), 403),
        (page.clone(), format!("{ours}\r\nOrigin: http://other.example"), 403),
        (page.clone(), format!("{ours}\r\nOrigin: null"), 403),
        (format!("{page}specs/bus.toml"), ours.clone(), 404),
        (format!("POST /{token}/act"), ours.clone(), 400),
    ];
    for (line, headers, status) in cases {
        assert_eq!(explorer.send(&line, &headers, "").0, status, "{line} {headers}");
    }
}

#[test]
fn only_the_specs_that_were_found_can_be_named() {
    let project =
        Project::new(&[("specs/bus.toml", SPEC), ("private.toml", "require.hidden = 'F a'")]);
    let reply = Explorer::start(&project).load("private.toml");
    assert_eq!(reply["spec"], "specs/bus.toml");
    assert!(!reply.to_string().contains("hidden"));
}

#[test]
fn a_change_made_meanwhile_is_never_overwritten() {
    let project = Project::with_spec(SPEC);
    let explorer = Explorer::start(&project);
    let save = json!({"do": "save", "role": "allowed", "name": "seen", "note": ""});
    let (seen, edited) = (explorer.load(""), SPEC.replace("Mine", "Still mine"));
    assert_eq!(explorer.act(&seen["state"], json!({"do": "poll"})), Value::Null);
    project.write("specs/bus.toml", &edited);
    let refused = explorer.act(&seen["state"], save.clone());
    assert_eq!(
        (&refused["failed"], project.read("specs/bus.toml")),
        (&json!(true), edited.clone())
    );

    assert_eq!(explorer.act(&refused["state"], save)["failed"], false);
    let added = format!("{edited}\n[allowed]\nseen = {}\n", refused["state"]["trace"]);
    assert_eq!(project.read("specs/bus.toml"), added);
}

#[test]
fn a_clash_is_remembered_only_while_it_stands() {
    let project = Project::with_spec("require.quiet = 'G !a'\nrequire.other = 'G F b'");
    let explorer = Explorer::start(&project);
    let mut reply = explorer.load("");
    let mut is_refused = |action| {
        reply = explorer.act(&reply["state"], action);
        reply["parts"]["status"].as_str().unwrap().contains("Refused")
    };
    let pin = |signal, value| json!({"do": "pin", "signal": signal, "step": 1, "value": value});
    let switch = |mode| json!({"do": "switch", "property": "quiet", "mode": mode});
    let actions = [
        pin("a", "true"),
        pin("b", "true"),
        switch("off"),
        switch("on"),
        pin("a", "false"),
        pin("a", "true"),
    ];
    assert_eq!(actions.map(&mut is_refused), [true, true, false, true, false, true]);
    project.write("specs/bus.toml", "require.quiet = 'F !a'\nrequire.other = 'G F b'");
    assert!(!is_refused(json!({"do": "poll"})));
}

#[test]
fn whatever_the_user_plays_the_winner_wins() {
    let sides = "inputs.r = 'bool'\noutputs.g = 'bool'";
    for (rest, verdict) in [
        ("require.foresight = 'G(g <-> X r)'", "Unrealizable"),
        ("require.lively = 'G F g'\nrequire.modest = 'G(g -> r)'", "Unrealizable"),
        ("logic = 'ltlf'\nrequire.late = 'G(r -> X g)'", "Unrealizable"),
        ("require.echo = 'G(g <-> Y r)'", "Realizable"),
        ("logic = 'ltlf'\nrequire.echo = 'G(g <-> r)'", "Realizable"),
    ] {
        let project = Project::with_spec(&format!("{sides}\n{rest}"));
        let (explorer, mut rng) = (Explorer::start(&project), fastrand::Rng::with_seed(0));
        let mut reply = explorer.act(&explorer.load("")["state"], json!({"do": "play"}));
        let signal = if verdict == "Realizable" { "r" } else { "g" };
        for step in 0..5 {
            let shape = json!({"do": "shape", "shape": [step + 1, rng.u32(..=step)]});
            let pin = json!({"do": "pin", "signal": signal, "step": step, "value": rng.bool().to_string()});
            for action in [shape, pin] {
                reply = explorer.act(&reply["state"], action);
                let status = reply["parts"]["status"].as_str().unwrap();
                assert!(status.contains(&format!(">{verdict}.")), "{rest}: {status}");
                assert_eq!(
                    status.contains(" fails: "),
                    verdict == "Unrealizable",
                    "{rest}: {status}"
                );
            }
        }
    }
}
