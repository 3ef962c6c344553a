//! Look-ups by name: which strings reach each, and what those find.

mod carried;
mod ingredients;

use std::sync::OnceLock;

use jarpress_ir::entity::PrimaryMap;
use jarpress_names::{Symbol, Type};
use jarpress_program::{ClassId, MethodId, ResourceLookup, Seen};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

pub(crate) use self::carried::Carried;
use self::ingredients::Mixing;
use crate::Analysis;
use crate::terms::{Effect, Filter, Goal, LookupId, Operation, Origin, Relation, Rule, Selector, SetId, Source, Value};
use crate::text::{HOLE, NAME, Pattern, Style};

/// Fewer names than this are not worth a task of their own.
const NAMES_PER_TASK: usize = 512;
/// If a string can be built in more ways than this, the part that exceeds the limit becomes a wildcard.
const MAX_SPELLINGS: usize = 256;
/// Likewise for one that is longer than any name, is built in more steps, or takes longer to work out.
const MAX_LENGTH: usize = 1024;
const MAX_DEPTH: usize = 8;
const MAX_WORK: usize = 4096;

struct Lookup {
    name: Source,
    goal: Goal,
    /// It is applied to what is found.
    operation: Operation,
    known: Vec<(Pattern, Named, bool)>,
    outside: Option<SetId>,
    is_awake: bool,
}

/// The classes whose names can fill the placeholder in a pattern.
type Named = Option<(SetId, Style)>;

#[derive(Clone, Default, PartialEq)]
struct Spelling {
    text: Vec<u8>,
    named: Named,
    /// Whether it is one string, whose flow is lost.
    is_lost: bool,
}

#[derive(Default)]
pub(crate) struct Lookups {
    all: PrimaryMap<LookupId, Lookup>,
    awake: Vec<LookupId>,
    class_names: OnceLock<Vec<(ClassId, &'static [u8])>>,
    matching: FxHashMap<Pattern, SetId>,
    mixing: Mixing,
    resources: Vec<ResourceLookup>,
}

impl Spelling {
    fn hole() -> Self {
        Self { text: vec![HOLE], ..Self::default() }
    }

    fn then(&self, next: &Self) -> Self {
        let is_second_name = |byte: u8| byte == NAME && self.named.is_some();
        let rest = next.text.iter().map(|&byte| if is_second_name(byte) { HOLE } else { byte });
        Self {
            text: self.text.iter().copied().chain(rest).collect(),
            named: self.named.or(next.named),
            is_lost: self.text.is_empty() && next.is_lost,
        }
    }
}

impl Analysis<'_> {
    pub(crate) fn look_up(&mut self, name: Option<Source>, goal: Goal, operation: Operation) {
        let name = name.unwrap_or(Value::AnyText.into());
        let id =
            self.lookups.all.push(Lookup { name, goal, operation, known: Vec::new(), outside: None, is_awake: false });
        self.wake(id);
    }

    pub(crate) fn wake(&mut self, id: LookupId) {
        if !std::mem::replace(&mut self.lookups.all[id].is_awake, true) {
            self.lookups.awake.push(id);
        }
    }

    /// Follows the names that are new to a look-up. Returns whether there was anything to do.
    pub(crate) fn propagate_names(&mut self) -> bool {
        let awake = std::mem::take(&mut self.lookups.awake);
        for &id in &awake {
            self.lookups.all[id].is_awake = false;
            self.lookups.mixing.is_stale = true;
            for Spelling { text, named, is_lost } in self.spell(id, self.lookups.all[id].name, 0, &mut 0) {
                let spelled = (Pattern::new(&text), named, is_lost);
                if !self.lookups.all[id].known.contains(&spelled) {
                    self.lookups.all[id].known.push(spelled);
                    self.find(id, spelled.0, named, is_lost);
                }
            }
        }
        !awake.is_empty()
    }

    fn spell(&mut self, id: LookupId, source: Source, depth: usize, work: &mut usize) -> Vec<Spelling> {
        let values = match source {
            Source::Nothing if depth == 0 => Vec::new(),
            Source::Nothing => return vec![Spelling::hole()],
            Source::Value(value) => vec![value],
            Source::Node(node) => {
                self.watch_once(node, Rule::Wake(id));
                self.graph.values(node).to_vec()
            }
        };
        let mut spellings: Vec<Spelling> = Vec::new();
        for value in values {
            *work += 1;
            let of_value = match value {
                Value::Text(text) if text.as_bytes().len() <= MAX_LENGTH => {
                    vec![Spelling { text: text.as_bytes().to_vec(), ..Spelling::default() }]
                }
                Value::Name(set, style) => {
                    vec![Spelling { text: vec![NAME], named: Some((set, style)), is_lost: false }]
                }
                Value::Concatenation(parts) if depth < MAX_DEPTH && *work < MAX_WORK => {
                    let parts = self.graph.parts[parts].sequence.clone();
                    parts.into_iter().fold(vec![Spelling::default()], |starts, part| {
                        let ends = self.spell(id, part, depth + 1, work);
                        combine(&starts, &ends)
                    })
                }
                Value::Concatenation(_) => vec![Spelling::hole()],
                _ => vec![Spelling { is_lost: true, ..Spelling::hole() }],
            };
            let new: Vec<Spelling> = of_value.into_iter().filter(|it| !spellings.contains(it)).collect();
            spellings.extend(new);
            if spellings.len() > MAX_SPELLINGS {
                return vec![Spelling::hole()];
            }
        }
        spellings
    }

    fn find(&mut self, id: LookupId, pattern: Pattern, named: Named, is_lost: bool) {
        let Lookup { ref goal, operation, .. } = self.lookups.all[id];
        let is_trusted = self.is_trusted(Some(operation.site));
        match goal.clone() {
            Goal::Class => self.find_classes(id, pattern, named, operation),
            Goal::Bundle => {
                let files = Pattern::new(&[pattern.bytes(), &[HOLE], b".properties"].concat());
                self.note_resource_lookup(files, false, operation.site);
                let pattern = Pattern::new(&[pattern.without_name().bytes(), &[HOLE]].concat()).for_class();
                if !is_trusted || pattern.bytes().iter().filter(|&&byte| byte == HOLE).count() == 1 && !pattern.is_any()
                {
                    let bundles = Relation::Filter(Filter::Fitting(Type::class("java/util/ResourceBundle")));
                    let matching = self.classes_matching(pattern);
                    self.perform(operation.through(bundles), matching);
                }
            }
            Goal::Resource { relative_to, gives_url } => {
                self.note_resource_lookup(pattern, gives_url, operation.site);
                self.find_resource(id, pattern, named, relative_to);
            }
            Goal::Members { classes, selector, is_prefix } => {
                let name = if is_prefix { Pattern::new(&[pattern.bytes(), &[HOLE]].concat()) } else { pattern };
                // A member's name that the program has read by reflection counts like a string constant.
                let has_lost_name = !is_prefix && (is_lost || pattern.bytes() == [NAME]);
                if !is_trusted || pattern.is_exact() {
                    let select = self.sets.select(Selector { name: name.without_name(), has_lost_name, ..selector });
                    self.on(classes, operation.through(select));
                }
            }
        }
    }

    fn find_classes(&mut self, id: LookupId, pattern: Pattern, named: Named, operation: Operation) {
        let (pattern, site) = (pattern.for_class(), operation.site);
        let has_holes = pattern.bytes().contains(&HOLE);
        let found = match named {
            _ if has_holes && self.is_trusted(Some(site)) => None,
            Some((set, Style::Binary)) if pattern.bytes() == [NAME] => Some(set),
            Some((set, style)) if !has_holes => Some(self.derive(set, Relation::Respelled(pattern, style), Some(site))),
            _ if !has_holes => Type::from_internal_name(pattern.bytes()).ok().and_then(|ty| self.literal(ty)),
            _ if !pattern.without_name().is_vague() => Some(self.classes_matching(pattern.without_name())),
            _ => {
                let outside = self.lookups.all[id].outside.unwrap_or_else(|| self.outside(operation));
                self.lookups.all[id].outside = Some(outside);
                self.perform(operation, outside);
                let makeable = self.makeable(id);
                self.perform(operation, makeable);
                Some(SetId::CARRIED)
            }
        };
        if let Some(found) = found {
            self.perform(operation, found);
            self.expose_under_trust(found);
        }
    }

    fn find_resource(&mut self, id: LookupId, pattern: Pattern, named: Named, relative_to: Source) {
        let operation = self.lookups.all[id].operation;
        let (path, is_absolute) = pattern.bytes().strip_prefix(b"/").map_or((pattern.bytes(), false), |it| (it, true));
        if !is_absolute {
            let climbs = path.starts_with(b"../");
            let effect = if self.trusts_rules && !climbs { Effect::Anchor } else { Effect::See(Seen::PACKAGE) };
            self.on(relative_to, operation.with(effect));
        }
        let Some(stem) = path.strip_suffix(b".class") else { return };
        let read = operation.with(if self.trusts_rules { Effect::See(Seen::NAME) } else { Effect::ReadClassFile });
        let stem = Pattern::new(stem);
        self.find_classes(id, stem, named, read);
        if !is_absolute && !stem.bytes().contains(&HOLE) {
            match named {
                Some((set, _)) => self.perform(read, set),
                None => {
                    let beside = Pattern::new(&[&[NAME, b'/'], stem.bytes()].concat());
                    self.on(relative_to, read.through(Relation::Respelled(beside, Style::Package)));
                }
            }
        }
    }

    pub(crate) fn note_resource_lookup(&mut self, name: Pattern, gives_url: bool, site: MethodId) {
        let parts = name.without_name().bytes().split(|&byte| byte == HOLE).map(Symbol::from_bytes).collect();
        self.lookups.resources.push(ResourceLookup { parts, gives_url, site: self.program[site].original() });
    }

    /// The look-ups of resources that have been found since the last call.
    pub fn take_resource_lookups(&mut self) -> Vec<ResourceLookup> {
        std::mem::take(&mut self.lookups.resources)
    }

    fn classes_matching(&mut self, pattern: Pattern) -> SetId {
        self.lookups.matching.get(&pattern).copied().unwrap_or_else(|| {
            let set = self.sets.root(Origin::Bounded);
            self.classes_where(|_, name| pattern.matches(name)).into_iter().for_each(|class| self.sets.add(set, class));
            self.lookups.matching.insert(pattern, set);
            set
        })
    }

    /// The classes of the input that pass a test, which is also given the name.
    fn classes_where(&self, test: impl Fn(ClassId, &[u8]) -> bool + Sync) -> Vec<ClassId> {
        let passing =
            self.class_names().par_iter().with_min_len(NAMES_PER_TASK).filter(|&&(class, name)| test(class, name));
        passing.map(|&(class, _)| class).collect()
    }

    fn class_names(&self) -> &[(ClassId, &'static [u8])] {
        let program = self.program;
        let classes = program.classes().iter().filter(|&&class| program[class].attributes.module.is_none());
        self.lookups
            .class_names
            .get_or_init(|| classes.map(|&class| (class, program[class].ty().internal_name())).collect())
    }

    /// The program's class of an internal name, which may start with the slash after an empty package.
    pub(crate) fn class_named(&self, name: &[u8]) -> Option<ClassId> {
        self.program.input_class(Type::from_internal_name(name.strip_prefix(b"/").unwrap_or(name)).ok()?)
    }
}

fn combine(starts: &[Spelling], ends: &[Spelling]) -> Vec<Spelling> {
    let longest = |spellings: &[Spelling]| spellings.iter().map(|it| it.text.len()).max().unwrap_or(0);
    let hole = [Spelling::hole()];
    let is_too_much = starts.len() * ends.len() > MAX_SPELLINGS || longest(starts) + longest(ends) > MAX_LENGTH;
    let ends = if is_too_much { &hole[..] } else { ends };
    starts.iter().flat_map(|start| ends.iter().map(|end| start.then(end))).collect()
}
