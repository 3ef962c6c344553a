//! Runs our verifier over a JDK's own classes, all of which HotSpot accepts.

use jarpress_archive::ClassPath;
use jarpress_bytecode::verify;
use jarpress_classfile::ClassFile;
use jarpress_program::{InputClass, Origin, Program};
use jarpress_testkit::{Jdk, stdout_of};

/// What our verifier says of a JDK.
#[derive(Debug)]
pub struct JdkVerdict {
    /// The classes of all modules, without the modules' descriptors.
    pub classes: usize,
    /// The methods that have code.
    pub methods: usize,
    /// Each method that was rejected, and why.
    pub rejections: Vec<String>,
}

/// Verifies every method in the image of `jdk`.
pub fn verify_jdk(jdk: &Jdk) -> JdkVerdict {
    let listing = stdout_of(jdk.tool("jimage").arg("list").arg(jdk.home().join("lib/modules")));
    let names = listing.lines().filter_map(|line| line.trim().strip_suffix(".class"));
    let image = ClassPath::open(&[jdk.home().to_owned()]).unwrap();
    let read = |name: &str| {
        let bytes = image.find(name.as_bytes()).unwrap().unwrap_or_else(|| panic!("{name} is not found"));
        InputClass { file: ClassFile::parse(bytes.into_owned()).unwrap(), origin: Origin::default() }
    };
    // With no library, since the verifier gives the benefit of the doubt to a class that a library has too.
    let classes = names.filter(|&name| name != "module-info").map(read).collect();
    let program = Program::new(classes, ClassPath::default()).unwrap();

    let mut verdict = JdkVerdict { classes: program.classes().len(), methods: 0, rejections: Vec::new() };
    for method in program.methods() {
        let Some(code) = &program[method].code else { continue };
        verdict.methods += 1;
        if let Err(error) = verify(&program, method, &code.decode().unwrap()) {
            verdict.rejections.push(format!("{}: {error}", program.subject(method)));
        }
    }
    verdict
}
