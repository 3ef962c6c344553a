//! What holds of every function pass, on generated functions.

use jarpress_diagnostics::Source;
use jarpress_ir::{Cont, Function, Literal, ScopeEvent, ScopeWalk};
use jarpress_names::Type;
use jarpress_pass::{FunctionPass, Subject};
use jarpress_printers::sexpr;
use jarpress_testkit::Random;
use libtest_mimic::{Failed, Trial};

use super::generator::generate;
use super::interpreter::{Datum, Ending, int, interpret};
use super::{all_passes, run_checked, text_of};

/// How many functions each test tries, unless `JARPRESS_SEEDS` says otherwise.
const SEEDS: u64 = 500;
const RUNS_PER_FUNCTION: usize = 6;
const STEPS: usize = 100;
/// The generated functions have no strings. The fuzzer tests these passes on a JVM.
const ON_STRINGS: [&str; 2] = ["string-building", "concatenations"];

pub(super) fn trials() -> Vec<Trial> {
    let alone = all_passes().filter(|pass| !ON_STRINGS.contains(&pass.name())).map(|pass| (pass.name(), vec![pass]));
    let lists = alone.chain([("all", all_passes().collect())]);
    let trial =
        |(name, passes): (&str, Vec<_>)| Trial::test(format!("properties/{name}"), move || check_passes(&passes));
    lists.map(trial).chain([Trial::test("properties/text", || for_each_seed(check_text))]).collect()
}

fn for_each_seed(mut check: impl FnMut(&Function, &mut Random) -> Result<(), Failed>) -> Result<(), Failed> {
    let seeds = std::env::var("JARPRESS_SEEDS").map_or(Ok(SEEDS), |count| count.parse())?;
    (0..seeds).try_for_each(|seed| {
        let random = &mut Random::new(seed);
        let function = generate(random);
        let explain =
            |failed: Failed| format!("seed {seed}: {}\n{}", failed.message().unwrap_or(""), text_of(&function));
        Ok(check(&function, random).map_err(explain)?)
    })
}

fn check_text(function: &Function, _: &mut Random) -> Result<(), Failed> {
    let text = text_of(function);
    let again = text_of(&sexpr::parse(&Source::new("generated.cps", &text))?[0].1);
    if again == text { Ok(()) } else { Err(format!("it parses as\n{again}").into()) }
}

fn check_passes(passes: &[&dyn FunctionPass]) -> Result<(), Failed> {
    let mut changed_any = false;
    for_each_seed(|original, random| {
        // Wherever the fuel runs out, the function must be whole.
        let fuel = random.below(100) as u64;
        let mut function = original.clone();
        let changed = run_checked(passes, Subject::Text("f"), &mut function, Some(fuel).filter(|&fuel| fuel < 25))?;
        changed_any |= changed;
        let fault = if !changed && text_of(&function) != text_of(original) {
            "a change is not reported".to_owned()
        } else if original.chains().is_empty() && is_reducible(original) && !is_reducible(&function) {
            "a loop has become irreducible".to_owned()
        } else if let Some(args) =
            (0..RUNS_PER_FUNCTION).map(|_| inputs(random)).find(|args| differ(original, &function, args))
        {
            format!("the behaviour differs for {args:?}")
        } else {
            return Ok(());
        };
        Err(format!("{fault} in\n{}which was", text_of(&function)).into())
    })?;
    if changed_any { Ok(()) } else { Err("no generated function gives the pass anything to do".into()) }
}

fn inputs(random: &mut Random) -> [Datum; 4] {
    let [a, b, c] = [(); 3].map(|()| int(random.below(4) as i32 - 1));
    [a, b, c, [Datum::Literal(Literal::Null), Datum::Object(Type::OBJECT, usize::MAX)][random.below(2)]]
}

/// A pass changes the number of steps, so a function that seems endless gets many more if the other one ends.
fn differ(a: &Function, b: &Function, args: &[Datum]) -> bool {
    let run = |steps: usize| (interpret(a, args, steps), interpret(b, args, steps));
    match run(STEPS) {
        (a, b) if a.ending == Ending::OutOfSteps && b.ending == Ending::OutOfSteps => {
            a.effects.iter().zip(&b.effects).any(|(a, b)| a != b)
        }
        (a, b) if a == b => false,
        _ => matches!(run(100 * STEPS), (a, b) if a != b),
    }
}

/// Whether each jump or arm that closes a cycle goes to a continuation that encloses it. Handlers are not looked at.
fn is_reducible(function: &Function) -> bool {
    let rank = |cont: Cont| function.conts().iter().position(|&other| other == cont).unwrap_or(usize::MAX);
    let (mut walk, mut open) = (ScopeWalk::new(), Vec::new());
    while let Some(event) = walk.next(function) {
        match event {
            ScopeEvent::Enter(cont) => open.push(cont),
            ScopeEvent::Prim(_) => {}
            ScopeEvent::Leave(cont) => {
                if function[cont].tail.targets().any(|target| rank(target) <= rank(cont) && !open.contains(&target)) {
                    return false;
                }
                open.pop();
            }
        }
    }
    true
}
