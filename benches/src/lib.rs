//! The public applications that the benchmarks run on. Each is a folder under `applications/`, with the Debian
//! packages that it is made of, its keep rules, and a workload whose output must not change. Those under
//! `frameworks/` have no rules, and may be Maven projects.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Context;
use jarpress_testkit::{Files, Jdk, TempDir, cache_folder, debian_packages, maven, stdout_of, workspace_root};

/// What an application's `app.toml` says.
#[derive(serde::Deserialize)]
#[serde(deny_unknown_fields)]
struct Recipe {
    /// For a Maven project, the jar that it builds. Nothing else but the JDK is given then.
    maven: Option<PathBuf>,
    #[serde(default)]
    debian: Vec<String>,
    #[serde(default)]
    jars: Vec<PathBuf>,
    resources: Option<PathBuf>,
    #[serde(default)]
    sources: Vec<PathBuf>,
    #[serde(default)]
    main: String,
    jdk: u32,
}

/// An application as one jar.
pub struct Application {
    /// Its folder's name.
    pub name: String,
    /// The jar, under `target/`.
    pub jar: PathBuf,
    /// The JDK that it runs on.
    pub jdk: Jdk,
    /// Where its recipe and its workload are.
    pub folder: PathBuf,
}

fn applications_folder() -> PathBuf {
    workspace_root().join("benches/applications")
}

impl Application {
    /// The name of each application, in order.
    pub fn names() -> anyhow::Result<Vec<String>> {
        let folders =
            std::fs::read_dir(applications_folder())?.map(|folder| Ok(folder?.file_name().display().to_string()));
        let mut names = folders.collect::<anyhow::Result<Vec<String>>>()?;
        names.sort();
        Ok(names)
    }

    /// Fetches an application's packages and joins their jars, unless that has been done.
    pub fn assemble(name: &str) -> anyhow::Result<Self> {
        let folder = Some(applications_folder().join(name)).filter(|it| it.exists());
        let folder = folder.unwrap_or_else(|| workspace_root().join("benches/frameworks").join(name));
        let text = std::fs::read_to_string(folder.join("app.toml"))
            .with_context(|| format!("there is no application {name}"))?;
        let recipe: Recipe = toml::from_str(&text)?;
        let jar = cache_folder("applications").join(format!("{name}.jar"));
        let application = Self { name: name.to_owned(), jar, jdk: Jdk::get(recipe.jdk), folder };
        match &recipe.maven {
            _ if application.jar.exists() => {}
            Some(built) => {
                let project = TempDir::new()?;
                Files::read_folder(&application.folder).write_folder(project.path());
                stdout_of(maven(project.path()).arg("package"));
                std::fs::copy(project.path().join(built), &application.jar)?;
            }
            None => application.contents(&recipe)?.with_main_class(&recipe.main).write_jar(&application.jar),
        }
        Ok(application)
    }

    fn contents(&self, recipe: &Recipe) -> anyhow::Result<Files> {
        let root = debian_packages(&self.name, &recipe.debian.iter().map(String::as_str).collect::<Vec<&str>>());
        let jars: Vec<PathBuf> = recipe.jars.iter().map(|jar| root.join(jar)).collect();
        let classes = TempDir::new()?;
        if !recipe.sources.is_empty() {
            let mut javac = self.jdk.tool("javac");
            javac.args(["-encoding", "UTF-8", "-cp"]).arg(std::env::join_paths(&jars)?).arg("-d").arg(classes.path());
            stdout_of(javac.args(recipe.sources.iter().map(|source| self.folder.join(source))));
        }
        recipe.resources.iter().for_each(|it| Files::read_folder(&self.folder.join(it)).write_folder(classes.path()));
        let mut joined = Files::read_folder(classes.path());
        for files in jars.iter().map(|jar| Files::read_jar(jar)) {
            for (name, bytes) in files.iter().filter(|(name, _)| survives_joining(name)) {
                match joined.get_mut(name) {
                    Some(known) if name.starts_with("META-INF/services/") => known.extend(b"\n".iter().chain(bytes)),
                    Some(_) => {}
                    None => drop(joined.insert(name.clone(), bytes.clone())),
                }
            }
        }
        Ok(joined)
    }

    /// Its keep rules.
    pub fn rules(&self) -> PathBuf {
        self.folder.join("rules.pro")
    }

    /// The command that runs the workload on a jar, in the folder `scratch`.
    pub fn workload(&self, jar: &Path, scratch: &Path) -> Command {
        let mut bash = Command::new("bash");
        bash.arg(self.folder.join("workload.sh"))
            .arg(jar)
            .env("JAVA", self.jdk.home().join("bin/java"))
            .current_dir(scratch);
        bash
    }
}

/// What describes one jar does not describe several that are joined.
fn survives_joining(name: &str) -> bool {
    let describes_jar = |rest: &str| {
        rest.starts_with("versions/")
            || [".MF", ".LIST", ".SF", ".RSA", ".DSA", ".EC"].iter().any(|end| rest.ends_with(end))
    };
    !name.ends_with('/')
        && !name.ends_with("module-info.class")
        && !name.strip_prefix("META-INF/").is_some_and(describes_jar)
}
