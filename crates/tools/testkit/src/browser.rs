//! Headless Chromium with one tab, driven through the DevTools protocol on a pipe.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::fetch;

/// Chromium reads commands from descriptor 3, and answers on 4. As root, it starts only without its sandbox.
const START: &str = r#"[ "$(id -u)" != 0 ] || set -- "$@" --no-sandbox; exec "$@" 3<&0 4>&1 </dev/null >&2"#;
const FLAGS: &str = "--headless --remote-debugging-pipe --disable-gpu --disable-quic --no-first-run \
                     --disable-background-networking --disable-component-update --disable-sync";

/// A browser, which ends when it is dropped.
pub struct Browser {
    process: Child,
    answers: BufReader<ChildStdout>,
    folder: TempDir,
    session: Option<String>,
    events: Vec<Value>,
}

impl Browser {
    /// Opens a file in a window of this size. Chromium is fetched into `target/` unless it is on `PATH`.
    pub fn open(page: &Path, width: u32, height: u32) -> Self {
        let (folder, chromium) = (TempDir::new().unwrap(), fetch::chromium());
        let mut command = Command::new("sh");
        command.args(["-c", START, "sh"]).arg(chromium.get_program()).args(FLAGS.split_whitespace());
        command.envs(chromium.get_envs().filter_map(|(name, value)| Some((name, value?))));
        command.arg(format!("--user-data-dir={}", folder.path().join("profile").display()));
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(File::create(folder.path().join("log")).unwrap());
        let mut process = command.spawn().unwrap();
        let answers = BufReader::new(process.stdout.take().unwrap());
        let mut browser = Self { process, answers, folder, session: None, events: Vec::new() };

        let tab = browser.call("Target.createTarget", json!({"url": "about:blank"}));
        let attached = browser.call("Target.attachToTarget", json!({"targetId": tab["targetId"], "flatten": true}));
        browser.session = attached["sessionId"].as_str().map(str::to_owned);
        browser.resize(width, height);
        for domain in ["Runtime", "Network", "Log"] {
            browser.call(&format!("{domain}.enable"), json!({}));
        }
        browser.call("Page.navigate", json!({"url": format!("file://{}", page.display())}));
        browser
    }

    /// Gives the window another size.
    pub fn resize(&mut self, width: u32, height: u32) {
        let metrics = json!({"width": width, "height": height, "deviceScaleFactor": 1, "mobile": false});
        self.call("Emulation.setDeviceMetricsOverride", metrics);
    }

    /// Waits until the top of the first element that `selector` finds is in the window, from its left edge to its right.
    #[track_caller]
    pub fn wait_until_in_view(&mut self, selector: &str) {
        self.wait_for(&format!(
            "(box => box?.height && box.left >= 0 && box.right <= innerWidth && box.top >= 0 && box.top + 16 <= innerHeight)
                (document.querySelector({})?.getBoundingClientRect())",
            json!(selector)
        ));
    }

    /// Sends a command of the protocol, and returns its result.
    #[track_caller]
    pub fn call(&mut self, method: &str, parameters: Value) -> Value {
        let mut command = json!({"id": 1, "method": method, "params": parameters});
        self.session.iter().for_each(|session| command["sessionId"] = session.as_str().into());
        // If the browser is gone, the read below says why.
        let _ = self.process.stdin.as_ref().unwrap().write_all(format!("{command}\0").as_bytes());
        loop {
            let mut bytes = Vec::new();
            self.answers.read_until(0, &mut bytes).unwrap();
            let log = || fs::read_to_string(self.folder.path().join("log")).unwrap();
            assert_eq!(bytes.pop(), Some(0), "Chromium has ended:\n{}", log());
            let message: Value = serde_json::from_slice(&bytes).unwrap();
            if message["id"].is_null() {
                self.events.push(message);
            } else {
                assert!(message["error"].is_null(), "{method}: {message}");
                return message["result"].clone();
            }
        }
    }

    /// The value of a JavaScript expression, as soon as that is truthy.
    #[track_caller]
    pub fn wait_for(&mut self, expression: &str) -> Value {
        let script = format!(
            "(async () => {{
                for (const end = Date.now() + 60000; Date.now() < end; await new Promise(go => setTimeout(go, 5))) {{
                    const value = {expression};
                    if (value) return value;
                }}
                throw `it never held; the page says: ${{document.body.innerText}}`;
            }})()"
        );
        let answer =
            self.call("Runtime.evaluate", json!({"expression": script, "awaitPromise": true, "returnByValue": true}));
        assert!(answer["exceptionDetails"].is_null(), "{expression}: {answer}\n{:?}", self.complaints());
        answer["result"]["value"].clone()
    }

    /// The visible text of the first element that `selector` finds with `part` in it, as soon as there is one.
    #[track_caller]
    pub fn text_of(&mut self, selector: &str, part: &str) -> String {
        self.wait_for(&format!("{}?.innerText", finder(selector, part))).as_str().unwrap().to_owned()
    }

    /// Clicks with the mouse near the top left corner of such an element.
    #[track_caller]
    pub fn click(&mut self, selector: &str, part: &str) {
        let element = finder(selector, part);
        // Wait for a frame to be drawn, or the click would hit the old layout.
        let drawn = "await new Promise(go => requestAnimationFrame(() => requestAnimationFrame(go)))";
        // A page may add the element after it has loaded. It must be there before the scroll, or the click goes past the window.
        let corner = self.wait_for(&format!(
            "document.readyState === 'complete' && {element}
                && ({drawn}, {element}?.scrollIntoView({{block: 'nearest'}}), {drawn}, {element}?.getClientRects()[0]?.toJSON())"
        ));
        let [x, y] = ["x", "y"].map(|axis| corner[axis].as_f64().unwrap() + 6.0);
        for kind in ["mousePressed", "mouseReleased"] {
            self.call(
                "Input.dispatchMouseEvent",
                json!({"type": kind, "x": x, "y": y, "button": "left", "clickCount": 1}),
            );
        }
    }

    /// Replaces the text of an input field.
    #[track_caller]
    pub fn fill(&mut self, selector: &str, text: &str) {
        self.click(selector, "");
        self.wait_for("(document.activeElement.select(), true)");
        self.call("Input.insertText", json!({"text": text}));
    }

    /// The page's uncaught exceptions, its logged errors, and its requests for anything but itself.
    pub fn complaints(&self) -> Vec<&Value> {
        let is_complaint = |event: &&Value| match event["method"].as_str() {
            Some("Runtime.exceptionThrown" | "Log.entryAdded") => true,
            Some("Network.requestWillBeSent") => event["params"]["type"] != "Document",
            _ => false,
        };
        self.events.iter().filter(is_complaint).collect()
    }
}

fn finder(selector: &str, part: &str) -> String {
    format!("[...document.querySelectorAll({})].find(it => it.innerText.includes({}))", json!(selector), json!(part))
}

impl Drop for Browser {
    fn drop(&mut self) {
        // `wait` closes the pipe, on which Chromium ends.
        let _ = self.process.wait();
    }
}
