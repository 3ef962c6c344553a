//! Each stage by itself, on the H2 database.

use criterion::{BatchSize, Criterion};
use jarpress_analysis::Analyses;
use jarpress_archive::ClassPath;
use jarpress_benches::Application;
use jarpress_bytecode::{lift, lower, verify};
use jarpress_classfile::ClassFile;
use jarpress_diagnostics::Remarks;
use jarpress_driver::{Schedule, Step};
use jarpress_inliner::Inliner;
use jarpress_pass::{FunctionPass, Pipeline, Runner};
use jarpress_program::{Bodies, InputClass, Origin, Program};
use jarpress_propagation::{Facts, Propagation};
use jarpress_reachability::trace;
use jarpress_rules::Configuration;
use jarpress_testkit::Files;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() {
    let mut criterion = Criterion::default().sample_size(10).configure_from_args();
    let application = Application::assemble("h2").unwrap();
    let files = Files::read_jar(&application.jar);
    let parse = || files.classes().map(|(_, bytes)| ClassFile::parse(bytes.to_vec()).unwrap()).collect::<Vec<_>>();
    criterion.bench_function("parse", |bencher| bencher.iter(parse));
    let parsed = parse();
    criterion
        .bench_function("write", |bencher| bencher.iter(|| parsed.iter().map(ClassFile::write).collect::<Vec<_>>()));

    let classes = parsed.into_iter().map(|file| InputClass { file, origin: Origin::default() }).collect();
    let mut program = Program::new(classes, ClassPath::open(&[application.jdk.home().into()]).unwrap()).unwrap();
    let mut rules = Configuration::default();
    rules.add_file(&application.rules()).unwrap();
    rules.apply(&mut program);
    let (remarks, mut bodies) = (Remarks::default(), Bodies::default());
    criterion.bench_function("trace bytecode", |bencher| bencher.iter(|| trace(&mut program, &bodies, &mut [])));
    let reachability = trace(&mut program, &bodies, &mut []).unwrap();
    jarpress_tree_shaker::shake(&mut program, &mut bodies, &reachability, &remarks);

    let lift_all =
        || program.methods().filter_map(|method| Some((method, lift(&program[method]).ok()?))).collect::<Vec<_>>();
    criterion.bench_function("lift", |bencher| bencher.iter(lift_all));
    lift_all().into_iter().for_each(|(method, function)| bodies.insert(method, function));
    criterion.bench_function("trace CPS", |bencher| bencher.iter(|| trace(&mut program, &bodies, &mut [])));
    let lower_all = || {
        bodies.iter().map(|(method, body)| (method, lower(&program, method, body).unwrap().code)).collect::<Vec<_>>()
    };
    criterion.bench_function("lower", |bencher| bencher.iter(lower_all));
    let lowered = lower_all();
    criterion.bench_function("verify", |bencher| {
        bencher.iter(|| lowered.iter().for_each(|(method, code)| verify(&program, *method, code).unwrap()));
    });

    criterion.bench_function("find facts", |bencher| {
        bencher.iter(|| drop(Facts::compute(&program, &bodies, &Analyses::new(&reachability))))
    });
    let analyses = Analyses::new(&reachability);
    let (facts, runner) = (Facts::compute(&program, &bodies, &analyses), Runner::new(&remarks));
    let propagation = Propagation::new(&facts);
    for pass in Schedule::usual().passes().filter_map(Step::standalone).chain([&propagation as &dyn FunctionPass]) {
        let run = |bodies: &mut Bodies| runner.run_pipeline(&Pipeline::new().then(pass), &program, bodies).unwrap();
        criterion.bench_function(pass.name(), |bencher| {
            bencher.iter_batched_ref(|| bodies.clone(), run, BatchSize::PerIteration)
        });
    }
    criterion.bench_function(Inliner::NAME, |bencher| {
        let cleanup = Pipeline::new();
        let run = |bodies: &mut Bodies| {
            runner.run_program_pass(&mut Inliner::new(&analyses, &cleanup), &mut program, bodies).unwrap()
        };
        bencher.iter_batched_ref(|| bodies.clone(), run, BatchSize::PerIteration);
    });
    criterion.final_summary();
}
