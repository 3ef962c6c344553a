//! `--compress-most`.

use super::*;

#[test]
fn the_strongest_compression_gives_a_smaller_jar_with_the_same_files() {
    let text: String =
        (0..20_000_u64).map(|number| format!("line {} of {}\n", number * number % 977, number % 13)).collect();
    let project = Project::new(&hello().with("lines.txt", text));
    project.press("app.jar -o out.jar");
    let (usual_size, usual_files, printed) = (project.read("out.jar").len(), project.output(), project.run_output());
    project.press("app.jar -o out.jar --compress-most");
    assert!(project.read("out.jar").len() < usual_size);
    assert!(project.output().iter().eq(usual_files.iter()));
    assert_eq!(project.run_output(), printed);
}
