//! `jarpress completions`, in a real shell.

use super::*;

#[test]
fn bash_completes_an_option() {
    let project = Project::new(&Files::default());
    fs::write(project.path("jarpress.bash"), output_of(&mut project.command("completions bash")).stdout).unwrap();
    let script = "source jarpress.bash; COMP_WORDS=(jarpress --ren) COMP_CWORD=1; _jarpress jarpress --ren jarpress; echo $COMPREPLY";
    assert_eq!(output_of(Command::new("bash").args(["-c", script]).current_dir(&project.0)).stdout, b"--rename\n");
}
