//! A JVM that stays up, and compiles and runs programs on request. `Harness.java` is its other half.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};

use jarpress_testkit::{Files, Jdk, TempDir};

pub(crate) struct Harness {
    command: Command,
    /// Started when it is first needed, and again after a program that did not end.
    process: Option<Child>,
    _classes: TempDir,
}

impl Harness {
    pub(crate) fn new(jdk: &Jdk, options: &[&str]) -> Self {
        let classes = TempDir::new().unwrap();
        jdk.compile(&[("Harness.java", include_str!("Harness.java"))]).write_folder(classes.path());
        let mut command = jdk.java();
        command.args(["-Xmx512m", "-Xmn64m"]).args(options).arg("-cp").arg(classes.path()).arg("Harness");
        command.stdin(Stdio::piped()).stdout(Stdio::piped());
        Self { command, process: None, _classes: classes }
    }

    /// The classes, or javac's complaint.
    pub(crate) fn compile(&mut self, release: u32, sources: &[(String, String)]) -> Result<Files, String> {
        let [input, output] = [(); 2].map(|()| TempDir::new().unwrap());
        sources.iter().fold(Files::default(), |files, (path, text)| files.with(path, text)).write_folder(input.path());
        let paths: String =
            sources.iter().map(|(path, _)| format!("\t{}", input.path().join(path).display())).collect();
        self.ask(&format!("compile\t{release}\t{}{paths}", output.path().display()))?;
        Ok(Files::read_folder(output.path()))
    }

    /// What the program and the JVM print. It is an error if a class does not verify, or `main` does not return.
    pub(crate) fn run(&mut self, jar: &Path) -> Result<String, String> {
        self.ask(&format!("run\t{}", jar.display()))
    }

    fn ask(&mut self, request: &str) -> Result<String, String> {
        let process = self.process.get_or_insert_with(|| self.command.spawn().unwrap());
        writeln!(process.stdin.as_mut().unwrap(), "{request}").unwrap();
        let mut answer = String::new();
        for line in BufReader::new(process.stdout.as_mut().unwrap()).lines().map(Result::unwrap) {
            match line.as_str() {
                "\0done" => return Ok(answer),
                "\0failed" => return Err(answer),
                _ => answer.extend([&line, "\n"]),
            }
        }
        self.stop();
        Err(format!("{answer}the program did not end, or the JVM died\n"))
    }

    /// Waiting closes the requests, and the JVM ends with them.
    fn stop(&mut self) {
        self.process.take().iter_mut().for_each(|process| _ = process.wait());
    }
}

impl Drop for Harness {
    fn drop(&mut self) {
        self.stop();
    }
}
