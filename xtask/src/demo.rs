//! Shrinks the application in `xtask/demo`, and shows that it still prints the same.

use std::fs;
use std::path::Path;

use anyhow::ensure;
use jarpress_testkit::{Files, Jdk, cache_folder, workspace_root};
use xshell::{Shell, cmd};

pub(crate) fn run(shell: &Shell) -> anyhow::Result<()> {
    let jdk = Jdk::get(17);
    let [before, after] = ["app.jar", "small.jar"].map(|name| cache_folder("demo").join(name));
    let files = Files::read_folder(&workspace_root().join("xtask/demo"));
    let texts = files.iter().map(|(name, bytes)| Ok((name.as_str(), str::from_utf8(bytes)?)));
    jdk.compile(&texts.collect::<anyhow::Result<Vec<_>>>()?).with_main_class("shop.Main").write_jar(&before);

    let home = jdk.home();
    cmd!(shell, "cargo run --profile quick --bin jarpress -- {before} -o {after} --lib {home}").run()?;

    let (expected, actual) = (show_run(&jdk, &before), show_run(&jdk, &after));
    ensure!(actual == expected, "the two jars print different things");
    let (old_size, new_size) = (fs::metadata(before)?.len(), fs::metadata(after)?.len());
    println!("\nBoth print the same. Before: {old_size} bytes. After: {new_size} bytes.");
    Ok(())
}

fn show_run(jdk: &Jdk, jar: &Path) -> String {
    let output = jdk.run_jar(jar);
    print!("\n$ java -jar {}\n{output}", jar.display());
    output
}
