//! Makes live what reflection sees.
//!
//! The first trace runs the analysis of `jarpress-reflection`, which records its findings with the pins. So optimizers
//! need not leave reflective code recognizable, and a later trace only reads the record. In both, reflection comes
//! after all else, so that an item's chain of reasons leads to reflection only if nothing else needs the item.

use jarpress_classfile::Visibility;
use jarpress_program::{Cause, ClassId, Item, MethodId, Pin, Seen};
use jarpress_reflection::{Analysis, Sighting, pin_for};

use crate::result::BY_LIBRARY;
use crate::tracer::dispatch::Caller;
use crate::{Fact, Instantiation, Tracer};

const LINK: &str = "is used by reflection on";

impl<'a> Tracer<'a> {
    /// Passes new facts on to the analysis, if this trace runs it.
    pub(crate) fn tell(&mut self, news: impl FnOnce(&mut Analysis<'a>)) {
        if let Some(analysis) = &mut self.analysis {
            news(analysis);
        }
    }

    /// Says that reflection initializes a class, where the analysis cannot tell. Call it in the first trace.
    pub fn initialize_by_reflection(&mut self, class: ClassId) {
        self.tell(|analysis| analysis.is_initialized_unseen(class));
    }

    /// Returns whether anything new was found, in which case the analysis may find more.
    pub(crate) fn follow_reflection(&mut self) -> bool {
        let (program, mut has_news) = (self.program, false);
        if let Some(analysis) = &mut self.analysis {
            let sightings = analysis.solve();
            has_news = !sightings.is_empty() || !self.pins.observations.asks.contains(analysis.asks());
            self.pins.observations.asks |= analysis.asks();
            self.pins.observations.resource_lookups.extend(analysis.take_resource_lookups());
            sightings.into_iter().for_each(|sighting| self.record(sighting));
        } else if self.reflected_steps == 0 {
            let found =
                program.classes().iter().filter(|&&class| self.pins.observations.of(class).contains(Seen::FOUND));
            found.copied().collect::<Vec<ClassId>>().into_iter().for_each(|class| self.honour(class.into(), None));
        }
        // A member is found only while its class is there.
        let end = self.steps().len();
        for index in std::mem::replace(&mut self.reflected_steps, end)..end {
            if let Fact::Live(Item::Class(class)) = self.steps()[index].fact {
                [class.into()].into_iter().chain(program[class].members()).for_each(|item| self.honour(item, None));
            }
        }
        has_news
    }

    fn record(&mut self, Sighting { item, seen, site, .. }: Sighting) {
        let program = self.program;
        let site_name = site.map(|site| program[site].original());
        self.pins.observations.add(item, seen, site_name);
        self.pins.add(item, pin_for(item, seen), &site_name.map_or(Cause::Platform(BY_LIBRARY), Cause::Reflection));
        if let (Item::Class(class), true) = (item, seen.contains(Seen::EXTENDED)) {
            // A proxy's handler tells the methods apart by name, and an override has the name in its bytes.
            let methods = program.ancestors(class).flat_map(|ancestor| program[ancestor].methods());
            for method in methods.filter(|&method| program[method].is_virtual()) {
                self.pin(
                    method,
                    Pin::KEEP - Pin::NO_SHRINK,
                    &Cause::Platform("a class that is made at run time may override it"),
                );
            }
        }
        let holder = program.holder_of(item);
        if self.holds(Fact::Live(holder.into())) || self.pins.observations.of(holder).contains(Seen::FOUND) {
            self.honour(item, site);
        }
    }

    fn honour(&mut self, item: Item, site: Option<MethodId>) {
        let seen = self.pins.observations.of(item);
        if !seen.intersects(Seen::FOUND | Seen::USED | Seen::INSTANTIATED | Seen::EXTENDED | Seen::SIGNATURE) {
            return;
        }
        (self.current, self.reflective_root) = (site.map(Fact::Runs), Some(item));
        self.establish(Fact::Reflected(item), "is found by reflection in");
        self.because_of(Fact::Reflected(item), |tracer| {
            tracer.establish(Fact::Live(item), LINK);
            match item {
                Item::Class(class) => tracer.honour_class(class, seen),
                Item::Field(_) if seen.contains(Seen::USED) => tracer.use_unseen(item, LINK),
                Item::Field(_) => {}
                Item::Method(method) => tracer.honour_method(method, seen),
            }
            if tracer.program.flags_of(item).visibility() == Visibility::Private {
                tracer.mention_type(tracer.program[tracer.program.holder_of(item)].nest_host(), "hosts the nest of");
            }
            if seen.intersects(Seen::SIGNATURE | Seen::ANNOTATIONS | Seen::FILE) {
                tracer.follow_attributes(item);
            }
        });
        (self.current, self.reflective_root) = (None, None);
    }

    fn honour_class(&mut self, class: ClassId, seen: Seen) {
        if seen.contains(Seen::USED) {
            self.establish(Fact::Initialized(class), LINK);
        }
        if seen.contains(Seen::INSTANTIATED) {
            self.instantiate_unseen(class, LINK);
        }
        if seen.contains(Seen::EXTENDED) {
            self.instantiate(class, Instantiation::UNSEEN_SUBTYPE, LINK);
        }
    }

    /// A virtual method that is called by reflection runs only on the classes that have instances.
    fn honour_method(&mut self, method: MethodId, seen: Seen) {
        let (program, holder) = (self.program, self.program[method].holder());
        self.declare(method, LINK);
        self.result.keeping_bodies.insert(method);
        if seen.contains(Seen::USED) && program[method].is_virtual() {
            self.call_virtually(program.class(program[holder].ty()).unwrap_or(holder), method, Caller::Unseen);
        }
        if seen.contains(Seen::USED) && (!program[method].is_virtual() || seen.contains(Seen::UNDISPATCHED)) {
            self.call_directly(method, Caller::Unseen, LINK);
        }
    }
}
