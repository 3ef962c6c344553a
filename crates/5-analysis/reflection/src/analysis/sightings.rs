//! What reflection is known to see of each item so far, and what follows from that within the analysis.

use jarpress_ir::entity::SecondaryMap;
use jarpress_program::{ClassId, FieldId, Item, MethodId, Seen};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Analysis;
use crate::terms::SetId;

const OF_CLASSES: Seen = Seen::HELD.union(Seen::IDENTITY).union(Seen::PACKAGE).union(Seen::NESTING);

/// News of an item of the input, or of the lambdas of a library's interface.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub struct Sighting {
    /// The item.
    pub item: Item,
    /// What reflection sees of it, and had not before.
    pub seen: Seen,
    /// The method that does the reflection; `None` for a library or a container.
    pub site: Option<MethodId>,
}

#[derive(Default)]
pub(crate) struct Sightings {
    classes: SecondaryMap<ClassId, Seen>,
    fields: SecondaryMap<FieldId, Seen>,
    methods: SecondaryMap<MethodId, Seen>,
    pub(crate) new: Vec<Sighting>,
    /// The methods of interfaces that are called.
    called: FxHashSet<MethodId>,
    /// For a method that may read the stack for its callers, those callers.
    frame_takers: FxHashMap<MethodId, Vec<MethodId>>,
    /// The types that have a subtype which is made at run time, each with the site that makes it.
    extended: SecondaryMap<ClassId, Option<Option<MethodId>>>,
}

impl Sightings {
    pub(crate) fn of(&self, item: Item) -> Seen {
        match item {
            Item::Class(class) => self.classes[class],
            Item::Field(field) => self.fields[field],
            Item::Method(method) => self.methods[method],
        }
    }

    fn of_mut(&mut self, item: Item) -> &mut Seen {
        match item {
            Item::Class(class) => &mut self.classes[class],
            Item::Field(field) => &mut self.fields[field],
            Item::Method(method) => &mut self.methods[method],
        }
    }
}

impl Analysis<'_> {
    pub(crate) fn see(&mut self, item: impl Into<Item>, seen: Seen, site: Option<MethodId>) {
        let item = item.into();
        let relevant = match item {
            Item::Class(_) => !(Seen::CODE | Seen::UNDISPATCHED),
            _ => !OF_CLASSES,
        };
        let new = (seen & relevant) - self.sightings.of(item);
        if new.is_empty() {
            return;
        }
        *self.sightings.of_mut(item) |= new;
        // Of a library's class, it matters only whether its lambdas are told apart.
        let news = if self.program.is_library(item) { new & Seen::IDENTITY } else { new };
        self.sightings.new.extend((!news.is_empty()).then_some(Sighting { item, seen: news, site }));
        match item {
            Item::Class(class) => self.see_class(class, new, site),
            Item::Method(method) if new.contains(Seen::CALLERS) => self.see_callers_through(method),
            _ if !new.contains(Seen::USED) => {}
            Item::Method(method) if !self.program.is_library(method) => {
                self.open(item);
                self.call_abstract(method);
                if self.program[method].is_constructor() && seen.contains(Seen::FOUND) {
                    self.see(self.program[method].holder(), Seen::FOUND | Seen::INSTANTIATED, site);
                }
            }
            _ => self.use_by_handle(item, site),
        }
    }

    pub(crate) fn call_for_frame(&mut self, caller: MethodId, callee: MethodId) {
        if self.seen(callee).contains(Seen::CALLERS) {
            self.see(caller, Seen::CALLERS, Some(callee));
        } else {
            self.sightings.frame_takers.entry(callee).or_default().push(caller);
        }
    }

    /// A helper that returns its caller's caller depends on one more stack frame, and so on.
    fn see_callers_through(&mut self, helper: MethodId) {
        let mut pending = self.sightings.frame_takers.remove(&helper).unwrap_or_default();
        while let Some(caller) = pending.pop() {
            pending.extend(self.sightings.frame_takers.remove(&caller).unwrap_or_default());
            self.see(caller, Seen::CALLERS, Some(helper));
        }
    }

    fn see_class(&mut self, class: ClassId, new: Seen, site: Option<MethodId>) {
        let program = self.program;
        if new.contains(Seen::INSTANTIATED) {
            self.open(class.into());
        }
        if new.contains(Seen::NAME) && self.definer.is_some() && !program[class].is_library() {
            self.sets.add(SetId::CARRIED, class);
        }
        if new.contains(Seen::EXTENDED) {
            self.extend(class, site);
        }
    }

    /// A class that we do not see may override the methods of a type, and a proxy gets each as a `Method`.
    pub(crate) fn extend(&mut self, class: ClassId, site: Option<MethodId>) {
        let program = self.program;
        for ancestor in program.ancestors(class).filter(|&it| !program[it].is_library()) {
            if self.trusts_rules || self.sightings.extended[ancestor].is_some() {
                continue;
            }
            self.sightings.extended[ancestor] = Some(site);
            for method in program[ancestor].methods().filter(|&method| program[method].is_virtual()) {
                self.implement_unseen(method);
                if self.sightings.called.contains(&method) {
                    self.hand_to_proxy(method, site);
                }
            }
        }
    }

    /// Records a call of a method that an annotation or a proxy may implement.
    pub(crate) fn call_abstract(&mut self, method: MethodId) {
        let holder = self.program[method].holder();
        if self.program[holder].is_interface() && self.sightings.called.insert(method) {
            self.ask_for_element(method);
            self.sightings.extended[holder].into_iter().for_each(|site| self.hand_to_proxy(method, site));
        }
    }

    fn hand_to_proxy(&mut self, method: MethodId, site: Option<MethodId>) {
        self.see(method, Seen::FOUND, site);
        self.sets.add(SetId::PROXIED, method);
    }
}
